# The tuner forces the planner's choices, so it links the library's objects. The tests link both of these too.
add_library(crossgemm_tuner OBJECT cases.c check.c fit.c output.c timings.c ways.c)
target_include_directories(crossgemm_tuner INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(crossgemm_tuner PUBLIC crossgemm_testbed)
add_library(crossgemm_tuner_main OBJECT main.c)
target_link_libraries(crossgemm_tuner_main PRIVATE crossgemm_testbed)

add_executable(crossgemm-tune)
if(CROSSGEMM_PYTHON)
  # A wheel holds the kernels once, so there the tuner is part of the shared library, which exports its main.
  set_target_properties(crossgemm_tuner_main PROPERTIES C_VISIBILITY_PRESET default)
  target_link_libraries(crossgemm PRIVATE crossgemm_tuner_main crossgemm_tuner crossgemm_testbed)
  file(CONFIGURE OUTPUT start.c CONTENT "int main(int argc, char **argv);\n")
  target_sources(crossgemm-tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/start.c)
  target_link_libraries(crossgemm-tune PRIVATE crossgemm)
else()
  target_link_libraries(crossgemm-tune PRIVATE crossgemm_tuner_main crossgemm_tuner crossgemm_testbed crossgemm_objects)
endif()
set_target_properties(crossgemm-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm>)
install(TARGETS crossgemm-tune)

# The built-in numbers are those of an NVIDIA card. This is not installed.
if(CROSSGEMM_BUILD_PROGRAMS AND kernel_language STREQUAL "CUDA")
  add_executable(crossgemm-refit refit.c fit_steps.c time_steps.c)
  target_link_libraries(crossgemm-refit PRIVATE crossgemm_tuner crossgemm_testbed crossgemm_objects)
  set_target_properties(crossgemm-refit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
