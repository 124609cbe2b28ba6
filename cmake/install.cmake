include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Installed files name each other by relative paths, so `cmake --install --prefix` and moving the tree both work.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/crossgemm)
file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH data_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_DATADIR})
file(RELATIVE_PATH data_from_package ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/crossgemm ${CMAKE_INSTALL_FULL_DATADIR})

function(install_library target name)
  install(TARGETS ${target} EXPORT crossgemm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  list(JOIN ARGN " " libraries)
  configure_file(cmake/crossgemm.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# nvcc knows -Xlinker, but not -Wl.
install_library(crossgemm crossgemm [[-L${libdir} -Xlinker -rpath=${libdir} -lcrossgemm]])
if(CROSSGEMM_STATIC)
  # CMake's pkg_check_modules knows libraries only as -L and -l options, so the archive gets a second name, which no
  # shared library has.
  file(CREATE_LINK libcrossgemm.a ${PROJECT_BINARY_DIR}/libcrossgemm_static.a SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/libcrossgemm_static.a TYPE LIB)
  list(TRANSFORM static_dependencies REPLACE "^(/.*)/lib([^/.]+)\\.(a|so)$" "-L\\1 -l\\2" OUTPUT_VARIABLE static_options)
  install_library(crossgemm_static crossgemm-static [[-L${libdir} -lcrossgemm_static]] ${static_options})
endif()
foreach(directory ${public_includes})
  install(DIRECTORY ${directory}/ TYPE INCLUDE)
endforeach()
install(FILES bindings/fortran/crossgemm.f90 bindings/fortran/fortran.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/crossgemm)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(EXPORT crossgemm NAMESPACE crossgemm:: FILE crossgemm-targets.cmake DESTINATION ${package_directory})
configure_file(cmake/crossgemm-config.cmake.in crossgemm-config.cmake @ONLY)
write_basic_package_version_file(crossgemm-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/crossgemm-config.cmake ${PROJECT_BINARY_DIR}/crossgemm-config-version.cmake
        DESTINATION ${package_directory})
