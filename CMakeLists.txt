cmake_minimum_required(VERSION 3.21)

file(STRINGS include/crossgemm.h version_lines REGEX "^#define GEMM_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers "." version)
project(crossgemm VERSION ${version} DESCRIPTION "Matrix products on NVIDIA and AMD GPUs" LANGUAGES C)

option(CROSSGEMM_BUILD_PROGRAMS "Build the tests, the benchmark and the examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_DEFAULT_SOURCE>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A parent project that sets no build type still wants a fast library.
  add_compile_options(-O2)
endif()
include(cmake/warnings.cmake)
include(cmake/choose-backend.cmake)
find_package(Threads REQUIRED)

# The tests and the benchmark link these objects directly, to reach the planner.
file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(crossgemm_objects OBJECT ${common_sources})
set(public_includes ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/backend/cuda/include
                    ${PROJECT_SOURCE_DIR}/backend/hip/include)
target_include_directories(crossgemm_objects PUBLIC ${public_includes} common)
target_link_libraries(crossgemm_objects PUBLIC Threads::Threads m)
include(${backend_directory}/backend.cmake)

add_library(crossgemm SHARED)
add_library(crossgemm::crossgemm ALIAS crossgemm)
target_link_libraries(crossgemm PRIVATE crossgemm_objects)
target_include_directories(crossgemm INTERFACE "$<BUILD_INTERFACE:${public_includes}>")
target_link_options(crossgemm PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(crossgemm PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
include(cmake/install.cmake)

if(CROSSGEMM_BUILD_PROGRAMS)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
