add_executable(crossgemm-example multiply.c)
target_link_libraries(crossgemm-example PRIVATE crossgemm::crossgemm m)

add_test(NAME example COMMAND crossgemm-example 64)
add_test(NAME example_logs_on_request COMMAND crossgemm-example 8)
set_tests_properties(example example_logs_on_request PROPERTIES SKIP_REGULAR_EXPRESSION "no usable device")
set_tests_properties(example PROPERTIES FAIL_REGULAR_EXPRESSION "crossgemm: ")
set_tests_properties(example_logs_on_request PROPERTIES ENVIRONMENT CROSSGEMM_LOG=1
                     PASS_REGULAR_EXPRESSION "crossgemm: complex_f64 column-major NN m=8 n=8 k=8 batch=1: [a-z]+")

# It launches its own kernel, which takes a vendor's compiler.
if(kernel_language MATCHES "^(CUDA|HIP)$")
  add_executable(crossgemm-fused-layer)
  add_kernel_sources(crossgemm-fused-layer fused_layer.cu)
  target_link_libraries(crossgemm-fused-layer PRIVATE crossgemm::crossgemm)
  add_test(NAME example_fused_layer COMMAND crossgemm-fused-layer)
  set_tests_properties(example_fused_layer PROPERTIES SKIP_REGULAR_EXPRESSION "no usable device")
endif()
