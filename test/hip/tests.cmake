target_sources(crossgemm-test PRIVATE hip/test_chips.c)

find_path(CROSSGEMM_ROCPRIM_HEADERS rocprim/rocprim.hpp HINTS ${CROSSGEMM_HIP_HEADERS})
mark_as_advanced(CROSSGEMM_ROCPRIM_HEADERS)
if(CROSSGEMM_ROCPRIM_HEADERS)
  target_include_directories(crossgemm-test SYSTEM PRIVATE ${CROSSGEMM_ROCPRIM_HEADERS})
  add_kernel_sources(crossgemm-test hip/test_rocprim.cu)
endif()

# Building this must fail; .ci/steps/hip reads the errors.
add_library(crossgemm_refused OBJECT EXCLUDE_FROM_ALL)
add_kernel_sources(crossgemm_refused refused/device.cu)
target_link_libraries(crossgemm_refused PRIVATE crossgemm::crossgemm)
target_compile_options(crossgemm_refused PRIVATE -ferror-limit=0)
