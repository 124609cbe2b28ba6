# Each of these lies beside libcrossgemm.so, so that LD_PRELOAD needs no search path, built or installed.
function(add_preloaded_library name)
  add_library(crossgemm_${name} SHARED ${ARGN})
  target_include_directories(crossgemm_${name} PRIVATE ${public_includes} ${PROJECT_SOURCE_DIR}/dropin)
  target_link_libraries(crossgemm_${name} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
  # The report at exit reads their counters.
  target_link_options(crossgemm_${name} PRIVATE LINKER:-z,nodelete)
  set_target_properties(crossgemm_${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm> BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endfunction()

# What the drop-ins share, so that a process with several has one set of settings and one report. It is not public.
add_preloaded_library(dropin beside.c idle.c library.c record.c report.c route.c services.c settings.c spool.c standard_error.c
                      ${PROJECT_SOURCE_DIR}/common/core/variables.c)

target_compile_definitions(crossgemm_dropin PRIVATE LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:crossgemm>")
target_link_options(crossgemm_dropin PRIVATE LINKER:-Bsymbolic)
add_dependencies(crossgemm_dropin crossgemm)
install(TARGETS crossgemm_dropin LIBRARY NAMELINK_SKIP)

function(add_drop_in name)
  # What comes next in the search order depends on who asks, so each drop-in has its own symbols.c.
  set(shared ${PROJECT_SOURCE_DIR}/dropin/shared)
  add_preloaded_library(${name} ${ARGN} ${shared}/attach.c ${shared}/beside.c ${shared}/symbols.c)
  target_compile_definitions(crossgemm_${name} PRIVATE SERVICES_NAME="$<TARGET_SONAME_FILE_NAME:crossgemm_dropin>")
  add_dependencies(crossgemm_${name} crossgemm_dropin)
  add_library(crossgemm::${name} ALIAS crossgemm_${name})
  install(TARGETS crossgemm_${name} EXPORT crossgemm)
endfunction()
