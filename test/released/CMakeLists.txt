# Each folder has a release's header, unedited, and a program written for it. The program is compiled against that
# header and against today's, and both run on today's library. Two releases call themselves 0.1.0: the first has only the
# typed calls, and the second adds gemm_multiply, its structs and the rest of level 3.
function(add_released_program name release header_folder)
  add_executable(${name} ${release}/program.c ../support/harness.c ../support/platform_cpu.c)
  target_include_directories(${name} BEFORE PRIVATE ${header_folder} ../support)
  target_link_libraries(${name} PRIVATE crossgemm)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(release 0.1.0-typed-calls 0.1.0-level3 0.2.0)
  add_released_program(released-${release} ${release} ${release})
  add_released_program(released-${release}-rebuilt ${release} ${PROJECT_SOURCE_DIR}/include)
endforeach()
