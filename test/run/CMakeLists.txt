add_executable(small-stack small_stack.c)
target_link_libraries(small-stack PRIVATE Threads::Threads)
# A sanitizer's runtime would have to be preloaded too.
if(NOT CROSSGEMM_SANITIZE)
  add_test(NAME crossgemm-run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launcher $<TARGET_FILE:crossgemm-run> $<TARGET_FILE:small-stack>)
endif()
