# An outside project that takes crossgemm in the way that HOW names.
cmake_minimum_required(VERSION 3.21)
set(LANGUAGE C CACHE STRING "The language of PROGRAM")
set(LIBRARY crossgemm CACHE STRING "crossgemm, static, fortran or blas")
set(AFTER "" CACHE STRING "The libraries to link after it")
project(user ${LANGUAGE})

if(HOW STREQUAL "find_package")
  find_package(crossgemm 0.1 REQUIRED)
elseif(HOW STREQUAL "add_subdirectory")
  add_subdirectory(${SOURCE} crossgemm)
else()
  include(FetchContent)
  FetchContent_Declare(crossgemm GIT_REPOSITORY file://${SOURCE} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(crossgemm)
endif()

add_executable(user ${PROGRAM})
target_link_libraries(user PRIVATE crossgemm::${LIBRARY} ${AFTER})
