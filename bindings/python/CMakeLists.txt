# The extension module. pyproject.toml turns this on, and adds the package's Python files.
enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(crossgemm_python NB_SUPPRESS_WARNINGS native/module.cpp native/product.cpp native/stack.cpp)
set_target_properties(crossgemm_python PROPERTIES OUTPUT_NAME _native)
# The strict warnings are for our code.
target_compile_options(nanobind-static PRIVATE -w)
# The module keeps a private copy of the library, so a libcrossgemm.so of another backend cannot take its place.
target_link_libraries(crossgemm_python PRIVATE crossgemm_objects)
target_link_options(crossgemm_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS crossgemm_python LIBRARY DESTINATION crossgemm COMPONENT python)
