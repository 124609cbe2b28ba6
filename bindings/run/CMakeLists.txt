add_executable(crossgemm-run main.c ${PROJECT_SOURCE_DIR}/common/core/variables.c)
target_include_directories(crossgemm-run PRIVATE ${public_includes} ${PROJECT_SOURCE_DIR}/bindings)
target_link_libraries(crossgemm-run PRIVATE crossgemm_dropin m ${CMAKE_DL_LIBS})
# It only looks the shared library up, so the linker must not drop it.
target_link_options(crossgemm-run PRIVATE LINKER:--no-as-needed)
list(TRANSFORM vendor_drop_ins REPLACE "(.+)" [["\1",]] OUTPUT_VARIABLE names)
list(JOIN names "" names)
target_compile_definitions(crossgemm-run PRIVATE VENDOR_DROP_INS=${names})
file(RELATIVE_PATH libraries_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(crossgemm-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm> BUILD_RPATH_USE_ORIGIN ON
                                               INSTALL_RPATH $ORIGIN/${libraries_from_program})
install(TARGETS crossgemm-run)
