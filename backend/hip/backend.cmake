if(CROSSGEMM_HIPCONFIG AND NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
  # CMake would do the same, but only with hipconfig on PATH.
  execute_process(COMMAND ${CROSSGEMM_HIPCONFIG} --hipclangpath OUTPUT_VARIABLE clang_directory
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_program(CMAKE_HIP_COMPILER clang++ HINTS ${clang_directory})
endif()

include(${backend_directory}/architectures.cmake)
set(CMAKE_HIP_ARCHITECTURES gfx90a)
enable_language(CXX HIP)
if(NOT architectures)
  # Early releases of ROCm 6 do not know the newest chips.
  include(CheckSourceCompiles)
  foreach(architecture ${served})
    set(CMAKE_HIP_ARCHITECTURES ${architecture})
    check_source_compiles(HIP "int main() {}" CROSSGEMM_COMPILES_${architecture})
    if(CROSSGEMM_COMPILES_${architecture})
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
endif()
list(REMOVE_DUPLICATES architectures)
list(JOIN architectures " " architecture_names)
message(STATUS "crossgemm: HIP architectures ${architecture_names}")
set(CMAKE_HIP_ARCHITECTURES ${architectures})
set_target_properties(crossgemm_objects PROPERTIES HIP_ARCHITECTURES "${architectures}")

set(kernel_language HIP)
include(${PROJECT_SOURCE_DIR}/cmake/gpu.cmake)
target_sources(crossgemm_objects PRIVATE ${backend_directory}/vendor.c ${backend_directory}/chips.c)
target_compile_definitions(crossgemm_objects PRIVATE BUILT_ARCHITECTURES="${architecture_names}")

# The runtime, for the C files.
set(rocm ${CMAKE_HIP_COMPILER_ROCM_ROOT})
find_path(CROSSGEMM_HIP_HEADERS hip/hip_runtime_api.h HINTS ${rocm}/include REQUIRED)
find_library(CROSSGEMM_HIP_RUNTIME amdhip64 HINTS ${rocm}/lib REQUIRED)
find_library(CROSSGEMM_ROCBLAS rocblas HINTS ${rocm}/lib)
mark_as_advanced(CROSSGEMM_HIP_HEADERS CROSSGEMM_HIP_RUNTIME CROSSGEMM_ROCBLAS)
target_include_directories(crossgemm_objects SYSTEM PUBLIC ${CROSSGEMM_HIP_HEADERS})
# The HIP compiler searches its ROCm only after /usr/include, where a distribution's older HIP may lie, and CMake
# leaves out a folder that the compiler searches at all.
if(NOT CROSSGEMM_HIP_HEADERS IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
  string(APPEND CMAKE_HIP_FLAGS " -isystem \"${CROSSGEMM_HIP_HEADERS}\"")
endif()
target_compile_definitions(crossgemm_objects PUBLIC __HIP_PLATFORM_AMD__)
target_link_libraries(crossgemm_objects PUBLIC ${CROSSGEMM_HIP_RUNTIME})
# ROCm is seldom on the loader's path, and CMake gives no rpath for a folder that the HIP compiler searches itself.
cmake_path(GET CROSSGEMM_HIP_RUNTIME PARENT_PATH runtime_directory)
if(NOT runtime_directory IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  add_link_options(LINKER:-rpath,${runtime_directory})
endif()

if(CROSSGEMM_ROCBLAS AND EXISTS ${CROSSGEMM_HIP_HEADERS}/rocblas/rocblas.h)
  set(vendor_blas rocblas)
  set(vendor_blas_library ${CROSSGEMM_ROCBLAS})
endif()
