file(GLOB sources CONFIGURE_DEPENDS *.c)
add_drop_in(blas ${sources})
add_drop_in(blas64 ${sources})
target_compile_definitions(crossgemm_blas64 PRIVATE BLAS_64_BIT_INTEGERS)
