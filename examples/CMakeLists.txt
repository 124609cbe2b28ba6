add_executable(crossgemm-example multiply.c)
target_link_libraries(crossgemm-example PRIVATE crossgemm::crossgemm m)

add_test(NAME example COMMAND crossgemm-example 64)
add_test(NAME example_logs_on_request COMMAND crossgemm-example 8)
set_tests_properties(example example_logs_on_request PROPERTIES SKIP_REGULAR_EXPRESSION "no usable device")
set_tests_properties(example PROPERTIES FAIL_REGULAR_EXPRESSION "crossgemm: ")
set_tests_properties(example_logs_on_request PROPERTIES ENVIRONMENT CROSSGEMM_LOG=1
                     PASS_REGULAR_EXPRESSION "crossgemm: complex_f64 column-major NN m=8 n=8 k=8 batch=1: [a-z]+")
