if(NOT vendor_blas)
  set(vendor_blas none)
endif()
# Both programs read the same files of calls, and time the same peer.
add_library(crossgemm_bench_rows OBJECT csv.c row.c peers/${vendor_blas}.c)
target_include_directories(crossgemm_bench_rows PUBLIC .)
target_link_libraries(crossgemm_bench_rows PUBLIC crossgemm_testbed ${vendor_blas_library})

add_executable(crossgemm-bench main.c convert.c group.c host.c product.c trial.c)
add_executable(crossgemm-survey survey/main.c survey/fit.c survey/time.c)
foreach(program crossgemm-bench crossgemm-survey)
  target_link_libraries(${program} PRIVATE crossgemm_bench_rows crossgemm_testbed crossgemm_objects)
endforeach()
