# libcrossgemm.a. Its objects are merged into one, so that only gemm_* stays visible to the program that links it.
set(merged ${PROJECT_BINARY_DIR}/crossgemm.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${merged} $<TARGET_OBJECTS:crossgemm_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --keep-global-symbol=gemm_* ${merged}
  DEPENDS crossgemm_objects $<TARGET_OBJECTS:crossgemm_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(crossgemm_static STATIC ${merged})
add_library(crossgemm::static ALIAS crossgemm_static)
set_target_properties(crossgemm_static PROPERTIES OUTPUT_NAME crossgemm EXPORT_NAME static LINKER_LANGUAGE C)
target_include_directories(crossgemm_static INTERFACE "$<BUILD_INTERFACE:${public_includes}>")

# Files and flags, so that a C or Fortran project need not find the vendor's toolkit.
get_target_property(static_dependencies crossgemm_objects LINK_LIBRARIES)
list(REMOVE_ITEM static_dependencies Threads::Threads m)
if(CUDA::cudart_static IN_LIST static_dependencies)
  get_target_property(static_dependencies CUDA::cudart_static LOCATION)
endif()
list(APPEND static_dependencies -lpthread -lm)
if(kernel_language)
  list(APPEND static_dependencies -lstdc++ -ldl -lrt)
endif()
target_link_libraries(crossgemm_static INTERFACE ${static_dependencies})
