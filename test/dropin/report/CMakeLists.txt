# A stand-in for the driver cannot live beside a real one.
if(NOT crossgemm_backend STREQUAL "model")
  return()
endif()
add_library(stand_in_driver SHARED driver.c)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default)
add_library(stand_in_solver SHARED solver.c)
set_target_properties(stand_in_solver PROPERTIES C_VISIBILITY_PRESET default)

add_drop_in_test(crossgemm-report-test scene.c test_solvers.c test_times.c test_trials.c)
target_link_libraries(crossgemm-report-test PRIVATE crossgemm_blas crossgemm_cublas crossgemm_cusolver crossgemm_rocsolver
                                                    stand_in_driver stand_in_solver)
