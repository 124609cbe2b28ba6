# What the benchmark, the tuner and the tests share: making operands, checking results, and timing.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(crossgemm_testbed OBJECT ${sources})
target_include_directories(crossgemm_testbed PUBLIC .)
target_link_libraries(crossgemm_testbed PUBLIC crossgemm_objects)
