# The oracle of the scalar tests, and those of them that need a vendor's own libraries.
target_sources(crossgemm-test PRIVATE scalars/cases.c scalars/oracle.c scalars/rows.c)
target_include_directories(crossgemm-test PRIVATE .)
if(kernel_language STREQUAL "CUDA")
  add_kernel_sources(crossgemm-test cuda/test_intrinsics.cu cuda/test_thrust.cu)
endif()
