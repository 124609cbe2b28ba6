function(add_program_test name status text program)
  string(JOIN "$<SEMICOLON>" command $<TARGET_FILE:${program}> ${ARGN})
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${CMAKE_COMMAND} -Dcommand=${command} -Dexpected_status=${status} "-Dexpected_text=${text}"
                   -P ${PROJECT_SOURCE_DIR}/test/expect.cmake)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU|too old|no usable device|CROSSGEMM_TYPES")
endfunction()

add_library(crossgemm_checking STATIC support/accuracy.c support/random.c)
target_include_directories(crossgemm_checking PUBLIC support)
target_link_libraries(crossgemm_checking PUBLIC crossgemm_objects)

file(GLOB tests CONFIGURE_DEPENDS *.c)
add_executable(crossgemm-test ${tests} support/harness.c support/fixture.c support/methods.c)
target_link_libraries(crossgemm-test PRIVATE crossgemm_checking crossgemm_objects ${CMAKE_DL_LIBS})
# One test loads and unloads the shared library, which lies beside the program.
add_dependencies(crossgemm-test crossgemm)
set_target_properties(crossgemm-test PROPERTIES BUILD_RPATH $ORIGIN)
if(kernel_language)
  target_sources(crossgemm-test PRIVATE support/platform_gpu.c)
  file(GLOB kernel_tests CONFIGURE_DEPENDS *.cu)
  add_kernel_sources(crossgemm-test ${kernel_tests})
else()
  target_sources(crossgemm-test PRIVATE support/platform_cpu.c)
endif()

if(kernel_language STREQUAL "CUDA")
  add_kernel_sources(crossgemm-test cuda/test_early_launch.cu)
else()
  # The planner's tests describe an H100, whatever the backend.
  target_sources(crossgemm-test PRIVATE ../backend/cuda/rates.c ../backend/cuda/hopper/plan.c)
endif()
include(scalars/scalars.cmake)
add_subdirectory(blas)
add_subdirectory(released)
if(crossgemm_backend MATCHES "^(hip|model)$")
  include(${crossgemm_backend}/tests.cmake)
endif()

# Tests register themselves, so CTest asks the program for their names and labels.
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/tests.cmake CONTENT
     "set(program \"$<TARGET_FILE:crossgemm-test>\")\ninclude(\"${CMAKE_CURRENT_SOURCE_DIR}/discover.cmake\")\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/tests.cmake)
