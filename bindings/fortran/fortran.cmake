# Defines crossgemm::fortran from crossgemm.f90 beside this file, in the source tree and once installed.
# A .mod file suits one compiler only, so each project compiles the module itself.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET crossgemm_fortran)
  add_library(crossgemm_fortran STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/crossgemm.f90)
  add_library(crossgemm::fortran ALIAS crossgemm_fortran)
  set_target_properties(crossgemm_fortran PROPERTIES POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/crossgemm-fortran)
  target_include_directories(crossgemm_fortran INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/crossgemm-fortran)
  target_link_libraries(crossgemm_fortran PUBLIC crossgemm::crossgemm)
endif()
