# Tests of the model itself, and of what only the model can see.
target_sources(crossgemm-test PRIVATE model/tests/test_banks.c model/tests/test_layouts.c
                                      model/tests/test_plain_memory.c model/tests/test_smoke_tests.c)
add_kernel_sources(crossgemm-test model/tests/test_planes.cu model/tests/test_planted_bugs.cu)
