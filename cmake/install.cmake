include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS crossgemm EXPORT crossgemm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(directory ${public_includes})
  install(DIRECTORY ${directory}/ TYPE INCLUDE)
endforeach()
install(FILES LICENSE TYPE DOC)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/crossgemm)
install(EXPORT crossgemm NAMESPACE crossgemm:: FILE crossgemm-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(crossgemm-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/crossgemm-config-version.cmake DESTINATION ${package_directory})

# Relative to the file itself, so that `cmake --install --prefix` and moving the tree both work.
file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/crossgemm.pc.in crossgemm.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/crossgemm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
