# The compiled files of the wheel. pyproject.toml turns this on, and adds the package's Python files.
enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# The module, the drop-ins and the tuner share one library. It has its own name, so that a libcrossgemm.so of
# another backend or release cannot take its place.
target_sources(crossgemm PRIVATE native/library.c)
set_target_properties(crossgemm PROPERTIES OUTPUT_NAME crossgemm_python)

# STABLE_ABI takes effect only when the build asks for wheel.py-api, as scripts/wheel does.
file(GLOB module_sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(crossgemm_python STABLE_ABI NB_SUPPRESS_WARNINGS ${module_sources})
set_target_properties(crossgemm_python PROPERTIES OUTPUT_NAME _native INSTALL_RPATH $ORIGIN/lib)
# The strict warnings are for our code. nanobind's library has another name under the stable ABI.
get_target_property(nanobind_library crossgemm_python LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -w)
target_link_libraries(crossgemm_python PRIVATE crossgemm Threads::Threads)
link_with_file(crossgemm_python PRIVATE --version-script ${CMAKE_CURRENT_SOURCE_DIR}/module.map)
install(TARGETS crossgemm_python LIBRARY DESTINATION crossgemm COMPONENT python)

set(libraries dropin blas blas64 ${vendor_drop_ins} ${solver_drop_ins})
list(TRANSFORM libraries PREPEND crossgemm_)
# A wheel cannot hold links, so each library has only the name that the loader asks for.
set_target_properties(crossgemm ${libraries} PROPERTIES VERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(crossgemm-tune PROPERTIES INSTALL_RPATH $ORIGIN)
# Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, and keeps the interpreter's own. Under conda that leads to
# the newer libstdc++ that PyTorch needs.
set_property(TARGET crossgemm_python ${libraries} crossgemm-tune APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
install(TARGETS crossgemm ${libraries} crossgemm-run crossgemm-tune
        LIBRARY DESTINATION crossgemm/lib COMPONENT python NAMELINK_SKIP
        RUNTIME DESTINATION crossgemm/lib COMPONENT python)
