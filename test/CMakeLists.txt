function(add_program_test name status text program)
  string(JOIN "$<SEMICOLON>" command $<TARGET_FILE:${program}> ${ARGN})
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${CMAKE_COMMAND} -Dcommand=${command} -Dexpected_status=${status} "-Dexpected_text=${text}"
                   -P ${PROJECT_SOURCE_DIR}/test/expect.cmake)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU|too old|no usable device|CROSSGEMM_TYPES")
endfunction()

file(GLOB tests CONFIGURE_DEPENDS api/*.c host/*.c integer/*.c ops/*.c plan/*.c products/*.c run/*.c scalars/test_*.c)
add_executable(crossgemm-test ${tests} support/harness.c support/fixture.c support/methods.c
                              support/routine_fixture.c support/factor_fixture.c
                              support/cards_amd.c support/cards_nvidia.c)
# The program carries the stored sample, so that it can run anywhere.
file(READ tune/format-1.profile sample HEX)
string(REGEX REPLACE ".." "0x\\0," sample "${sample}")
file(CONFIGURE OUTPUT format-1.bytes CONTENT "${sample}0\n")
target_include_directories(crossgemm-test PRIVATE support ${CMAKE_CURRENT_BINARY_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tune/format-1.profile)
target_link_libraries(crossgemm-test PRIVATE crossgemm_tuner crossgemm_testbed crossgemm_objects ${CMAKE_DL_LIBS})
# One test loads and unloads the shared library, which lies beside the program.
add_dependencies(crossgemm-test crossgemm)
set_target_properties(crossgemm-test PROPERTIES BUILD_RPATH $ORIGIN)
if(kernel_language)
  target_sources(crossgemm-test PRIVATE support/platform_gpu.c)
  file(GLOB kernel_tests CONFIGURE_DEPENDS device/*.cu scalars/*.cu)
  add_kernel_sources(crossgemm-test ${kernel_tests})
else()
  target_sources(crossgemm-test PRIVATE support/platform_cpu.c)
  # The fit is slow under sanitizers, and the same for every backend. The testbed's tests read operands in place.
  target_sources(crossgemm-test PRIVATE tune/test_fit.c testbed/test_families.c testbed/test_linear_system.c)
endif()

if(kernel_language STREQUAL "CUDA")
  add_kernel_sources(crossgemm-test cuda/test_dependent_launch.cu)
  target_sources(crossgemm-test PRIVATE cuda/test_contexts.c cuda/test_graphs.c)
else()
  # The planner's tests describe both vendors' cards, whatever the backend.
  target_sources(crossgemm-test PRIVATE ../backend/cuda/rates.c ../backend/cuda/hopper/plan.c)
endif()
if(NOT kernel_language STREQUAL "HIP")
  target_sources(crossgemm-test PRIVATE ../backend/hip/chips.c)
endif()
include(scalars/scalars.cmake)

add_subdirectory(bench)
add_subdirectory(dropin)
add_subdirectory(tune)
add_subdirectory(released)
if(crossgemm_backend MATCHES "^(hip|model)$")
  include(${crossgemm_backend}/tests.cmake)
endif()

# Tests register themselves, so CTest asks the program for their names and labels.
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/tests.cmake CONTENT
     "set(program \"$<TARGET_FILE:crossgemm-test>\")\ninclude(\"${CMAKE_CURRENT_SOURCE_DIR}/discover.cmake\")\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/tests.cmake)
