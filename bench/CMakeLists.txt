if(NOT vendor_blas)
  set(vendor_blas none)
endif()
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(crossgemm-bench ${sources} peers/${vendor_blas}.c)
target_include_directories(crossgemm-bench PRIVATE .)
target_link_libraries(crossgemm-bench PRIVATE crossgemm_checking crossgemm_objects ${vendor_blas_library})

function(add_bench_test name expected)
  add_test(NAME ${name} COMMAND crossgemm-bench --seconds 0.001 ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" FAIL_REGULAR_EXPRESSION WRONG
                                          SKIP_REGULAR_EXPRESSION "no GPU|too old")
endfunction()
add_bench_test(bench_checks_a_shape "complex_f32 +default +normal +CT +20 +9 +33 +2 .* ok" --call Complex_F32 --ops ct --batch 2 20 9 33)
add_bench_test(bench_reads_untidy_csv "\ncomplex_f64,native,normal,CN,12,10,8,1,.*,ok\nf16_f32,default,normal,NN,3,2,1,1,.*,ok\n$"
               --output csv --csv untidy.csv)
add_bench_test(bench_names_a_bad_value "ops = \"NX\", must be" --ops NX 4 4 4)
add_bench_test(bench_checks_a_conversion "i32_to_half .* 70001 .* down offset 3 +ok" --call i32_to_half --rounding down --offset 3 --peer none 70001)
add_bench_test(bench_gives_a_conversion_one_size "takes no n, k or batch" --call f32_to_bf16 4 4 4)
