# Each of these lies beside libcrossgemm.so, so that LD_PRELOAD needs no search path, built or installed.
function(add_preloaded_library name)
  add_library(crossgemm_${name} SHARED ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/beside.c)
  target_include_directories(crossgemm_${name} PRIVATE ${public_includes} ${PROJECT_SOURCE_DIR}/dropin)
  target_link_libraries(crossgemm_${name} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
  # They must never be unloaded, since the report at exit reads their counters.
  target_link_options(crossgemm_${name} PRIVATE LINKER:-z,nodelete)
  # hipcc adds its runtime to every link, and a preloaded one would take the place of the program's own.
  target_link_options(crossgemm_${name} PRIVATE LINKER:--as-needed)
  set_target_properties(crossgemm_${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:crossgemm> BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endfunction()

# The launcher's watcher publishes reports too.
set(publishing absolute_path.c advice.c record.c report_json.c report_text.c spool.c standard_error.c summary.c)
list(TRANSFORM publishing PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(APPEND publishing ${PROJECT_SOURCE_DIR}/common/core/variables.c)
set(report_publishing_sources ${publishing} PARENT_SCOPE)

# The state that the drop-ins share: see services.h. It is not public.
add_preloaded_library(dropin contexts.c gpu_driver.c graph_stopwatch.c idle.c library.c report.c services.c settings.c shapes.c
                      stopwatch.c trial.c ${publishing})
target_compile_definitions(crossgemm_dropin PRIVATE LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:crossgemm>")
target_link_options(crossgemm_dropin PRIVATE LINKER:-Bsymbolic)
add_dependencies(crossgemm_dropin crossgemm)
install(TARGETS crossgemm_dropin LIBRARY NAMELINK_SKIP)

function(add_drop_in name)
  # What comes next in the loader's search order depends on who asks, so each drop-in has its own forward.c.
  set(shared ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_preloaded_library(${name} ${ARGN} ${shared}/attach.c ${shared}/forward.c ${shared}/route.c)
  target_compile_definitions(crossgemm_${name} PRIVATE SERVICES_NAME="$<TARGET_SONAME_FILE_NAME:crossgemm_dropin>")
  add_dependencies(crossgemm_${name} crossgemm_dropin)
  # Otherwise a linker may drop the drop-in, or the libraries that it passes calls on to.
  target_link_options(crossgemm_${name} INTERFACE LINKER:--no-as-needed)
  add_library(crossgemm::${name} ALIAS crossgemm_${name})
  install(TARGETS crossgemm_${name} EXPORT crossgemm)
endfunction()
