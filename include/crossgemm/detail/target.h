/* The one place outside backend/ that asks which vendor is compiling. */
#ifndef CROSSGEMM_DETAIL_TARGET_H
#define CROSSGEMM_DETAIL_TARGET_H

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define GEMM_TARGET_INSTRUCTIONS <crossgemm/detail/hip/instructions.h>
#define GEMM_TARGET_FRAGMENTS <crossgemm/detail/hip/fragments.h>
/* HIP's memcpy is a loop over bytes, which leaves values in pieces and makes kernels spill. */
#define GEMM_MEMCPY __builtin_memcpy
#elif defined(__CUDACC__)
#define GEMM_TARGET_INSTRUCTIONS <crossgemm/detail/cuda/instructions.h>
#define GEMM_TARGET_FRAGMENTS <crossgemm/detail/cuda/fragments.h>
#ifdef __CUDA_ARCH__
#define GEMM_TARGET_CONVERSIONS <crossgemm/detail/cuda/conversions.h>
#endif
#endif

#ifdef GEMM_TARGET_INSTRUCTIONS
#define GEMM_HOST_DEVICE __host__ __device__
#define GEMM_DEVICE __device__ __forceinline__
#define GEMM_UNROLL _Pragma("unroll")
#define GEMM_NO_UNROLL _Pragma("unroll 1")
#else
#define GEMM_HOST_DEVICE
#endif

#ifndef GEMM_MEMCPY
#define GEMM_MEMCPY memcpy
#endif

#define GEMM_INLINE static inline GEMM_HOST_DEVICE

#endif
