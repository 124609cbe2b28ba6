# What every GPU backend builds. Set kernel_language first: the one that compiles .cu files.
set(CMAKE_${kernel_language}_STANDARD 17)
set(CMAKE_${kernel_language}_VISIBILITY_PRESET hidden)
set_target_properties(crossgemm_objects PROPERTIES ${kernel_language}_STANDARD 17
                                                   ${kernel_language}_VISIBILITY_PRESET hidden)

function(add_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${kernel_language})
endfunction()

# Compiles `source` once for each gemm_type of this build that is named after it, with KERNEL_TYPE defined.
function(add_kernel_source_per_type source)
  get_filename_component(name ${source} NAME_WE)
  foreach(type ${ARGN})
    if(NOT type IN_LIST built_types)
      continue()
    endif()
    set(unit ${PROJECT_BINARY_DIR}/kernels/${name}_${type}.cu)
    file(CONFIGURE OUTPUT ${unit} CONTENT "#define KERNEL_TYPE GEMM_TYPE_${type}\n#include \"${source}\"\n")
    add_kernel_sources(crossgemm_objects ${unit})
  endforeach()
endfunction()

set(gpu ${PROJECT_SOURCE_DIR}/backend/gpu)
target_include_directories(crossgemm_objects PUBLIC ${gpu} ${backend_directory})
file(GLOB gpu_host_sources CONFIGURE_DEPENDS ${gpu}/*.c)
target_sources(crossgemm_objects PRIVATE ${gpu_host_sources})
add_kernel_source_per_type(${gpu}/tiled.cuh COMPLEX_F64 COMPLEX_F32 F64 F32 F16 BF16)
add_kernel_source_per_type(${gpu}/direct.cuh COMPLEX_F64 COMPLEX_F32 F64 F32 F16 BF16)
add_kernel_source_per_type(${gpu}/group.cuh COMPLEX_F64 COMPLEX_F32 F64 F32 F16 BF16)
add_kernel_source_per_type(${gpu}/integer.cuh COMPLEX_F64 COMPLEX_F32 F64 F32)
file(GLOB gpu_kernel_sources CONFIGURE_DEPENDS ${gpu}/*.cu)
add_kernel_sources(crossgemm_objects ${gpu_kernel_sources})
