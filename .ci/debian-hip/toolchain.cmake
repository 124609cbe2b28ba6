# HIP from Debian 12's packages: clang 22 with HIP 5.2's headers, and no device library. ROCm needs none of this.
set(CMAKE_HIP_COMPILER clang++-22)
set(CMAKE_HIP_FLAGS_INIT
    "--rocm-path=/usr -nogpulib -mcode-object-version=5 -include ${CMAKE_CURRENT_LIST_DIR}/device_library.h")
# CMake 3.25 looks for lib/cmake/hip-lang here, and misses Debian's multiarch path.
set(CMAKE_HIP_COMPILER_ROCM_ROOT ${CMAKE_CURRENT_LIST_DIR})
