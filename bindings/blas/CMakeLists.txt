file(GLOB sources CONFIGURE_DEPENDS *.c)

foreach(library crossgemm_blas crossgemm_blas64)
  add_library(${library} SHARED ${sources})
  target_link_libraries(${library} PRIVATE crossgemm Threads::Threads m ${CMAKE_DL_LIBS})
  # Beside libcrossgemm.so, so that LD_PRELOAD needs no search path, built or installed.
  set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm> BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  string(REPLACE crossgemm_ "" short_name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${short_name})
  add_library(crossgemm::${short_name} ALIAS ${library})
  install(TARGETS ${library} EXPORT crossgemm)
endforeach()
target_compile_definitions(crossgemm_blas64 PRIVATE BLAS_64_BIT_INTEGERS)
