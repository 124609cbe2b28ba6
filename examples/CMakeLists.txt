add_executable(crossgemm-example multiply.c)
target_link_libraries(crossgemm-example PRIVATE crossgemm::crossgemm m)

add_program_test(example 0 "" crossgemm-example 64)
set_tests_properties(example PROPERTIES FAIL_REGULAR_EXPRESSION "crossgemm: ")
add_program_test(example_logs_on_request 0 "crossgemm: complex_f64 column-major NN m=8 n=8 k=8 batch=1: [a-z]+" crossgemm-example 8)
set_tests_properties(example_logs_on_request PROPERTIES ENVIRONMENT "CROSSGEMM_LOG= Yes")

add_executable(crossgemm-chebyshev chebyshev.c)
target_link_libraries(crossgemm-chebyshev PRIVATE crossgemm::crossgemm m)
add_program_test(example_chebyshev 0 "" crossgemm-chebyshev 64)

# It launches its own kernel, which takes a vendor's compiler.
if(kernel_language MATCHES "^(CUDA|HIP)$")
  add_executable(crossgemm-fused-layer)
  add_kernel_sources(crossgemm-fused-layer fused_layer.cu)
  target_link_libraries(crossgemm-fused-layer PRIVATE crossgemm::crossgemm)
  add_program_test(example_fused_layer 0 "" crossgemm-fused-layer)
endif()
