# The compiler splits -Wl options at commas, and nvcc its -I options too. A folder's name may have one.

# Gives the linker an option that names a file, such as --version-script.
function(link_with_file target scope option file)
  target_link_options(${target} ${scope} "SHELL:-Xlinker \"${option}=${file}\"")
endfunction()

if("${PROJECT_SOURCE_DIR}${PROJECT_BINARY_DIR}" MATCHES ",")
  set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
  # nvcc keeps a name whole if it is in quotes, so it gets each folder again in that form.
  set(folders "$<TARGET_PROPERTY:INCLUDE_DIRECTORIES>")
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${folders}>>:-I\"$<JOIN:${folders},\"$<SEMICOLON>-I\">\">")
endif()
