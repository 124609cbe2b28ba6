add_program_test(tuner_explains_itself 0 "CROSSGEMM_PROFILE" crossgemm-tune --help)
add_program_test(tuner_refuses_a_bad_time 2 "seconds \"soon\" must be a number" crossgemm-tune --seconds soon)
add_program_test(tuner_refuses_an_unknown_option 2 "--help lists" crossgemm-tune --fast)
add_program_test(tuner_replaces_only_a_profile 2 "exists and is not a profile" crossgemm-tune CMakeLists.txt)
add_program_test(tuner_tries_its_folder_first 2 "cannot be written: No such" crossgemm-tune missing/profile)

math(EXPR has_real_f64 "${built_type_bits} & 4")
if(crossgemm_backend STREQUAL "model" AND has_real_f64)
  add_executable(tuner-with-wrong-direct wrong_direct.c)
  target_link_libraries(tuner-with-wrong-direct PRIVATE crossgemm_tuner_main crossgemm_tuner crossgemm_testbed crossgemm_objects)
  target_link_options(tuner-with-wrong-direct PRIVATE LINKER:--wrap=gemm_multiply)
  add_test(NAME tuner_bars_a_wrong_method
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/whole_run $<TARGET_FILE:tuner-with-wrong-direct> $<TARGET_FILE:crossgemm-bench>)
endif()

if(TARGET crossgemm-refit)
  add_test(NAME refit_reads_the_timings_that_it_wrote
           COMMAND sh -c "\"$0\" time complex_f64 0.01 | \"$0\" fit reduce.start" $<TARGET_FILE:crossgemm-refit>)
  set_tests_properties(refit_reads_the_timings_that_it_wrote PROPERTIES
                       PASS_REGULAR_EXPRESSION "^# [1-9][0-9]* shapes on [^\n]*\n# the choices [^\n]*\nreduce.start_us = [0-9.e-]+\n$"
                       SKIP_REGULAR_EXPRESSION "no GPU|too old|no usable device|CROSSGEMM_TYPES")
endif()
