# The tuner forces the planner's choices, so it links the library's objects. It makes, checks and times products with the
# benchmark's code.
set(borrowed bench/families.c bench/operands.c bench/routines.c bench/row.c bench/sample.c bench/timing.c
             test/support/accuracy.c test/support/random.c)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(crossgemm_tuner OBJECT ${sources} ${borrowed})
target_include_directories(crossgemm_tuner PRIVATE ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/test/support)
target_link_libraries(crossgemm_tuner PRIVATE crossgemm_objects)

add_executable(crossgemm-tune)
if(CROSSGEMM_PYTHON)
  # A wheel holds the kernels once, so there the tuner is part of the shared library, which exports its main.
  set_target_properties(crossgemm_tuner PROPERTIES C_VISIBILITY_PRESET default)
  target_link_libraries(crossgemm PRIVATE crossgemm_tuner)
  file(CONFIGURE OUTPUT start.c CONTENT "int main(int argc, char **argv);\n")
  target_sources(crossgemm-tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/start.c)
  target_link_libraries(crossgemm-tune PRIVATE crossgemm)
else()
  target_link_libraries(crossgemm-tune PRIVATE crossgemm_tuner crossgemm_objects)
endif()
set_target_properties(crossgemm-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm>)
install(TARGETS crossgemm-tune)

# The built-in numbers are those of an NVIDIA card. This is not installed.
if(CROSSGEMM_BUILD_PROGRAMS AND kernel_language STREQUAL "CUDA")
  add_executable(crossgemm-refit refit/main.c $<FILTER:$<TARGET_OBJECTS:crossgemm_tuner>,EXCLUDE,/main\\.c\\.o>)
  target_include_directories(crossgemm-refit PRIVATE . ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/test/support)
  target_link_libraries(crossgemm-refit PRIVATE crossgemm_objects)
  set_target_properties(crossgemm-refit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
