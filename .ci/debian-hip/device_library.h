// The little of ROCm's device library that HIP's headers need for threadIdx, __syncthreads and ilogb.
#pragma clang system_header

#if defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
// Debian's rocPRIM is older than these chips, and would use an instruction that they lack.
#define ROCPRIM_DISABLE_DPP
#define ROCPRIM_DETAIL_USE_DPP false
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#define LIBRARY_FUNCTION extern "C" __attribute__((device, always_inline)) inline
#define ALONG(axis, name) (axis == 0 ? name##_x() : axis == 1 ? name##_y() : name##_z())

LIBRARY_FUNCTION unsigned long __ockl_get_local_id(unsigned axis) {
    return ALONG(axis, __builtin_amdgcn_workitem_id);
}

LIBRARY_FUNCTION unsigned long __ockl_get_group_id(unsigned axis) {
    return ALONG(axis, __builtin_amdgcn_workgroup_id);
}

LIBRARY_FUNCTION unsigned long __ockl_get_local_size(unsigned axis) {
    return ALONG(axis, __builtin_amdgcn_workgroup_size);
}

LIBRARY_FUNCTION unsigned long __ockl_get_global_size(unsigned axis) {
    return ALONG(axis, __builtin_amdgcn_grid_size);
}

LIBRARY_FUNCTION unsigned long __ockl_get_num_groups(unsigned axis) {
    return unsigned(__ockl_get_global_size(axis)) / unsigned(__ockl_get_local_size(axis));
}

// This is right for finite numbers other than zero, and the kernels pass no others.
LIBRARY_FUNCTION __attribute__((const)) int __ocml_ilogb_f64(double x) {
    return __builtin_amdgcn_frexp_exp(x) - 1;
}

// Under another name, because HIP declares it later with enums of its own.
LIBRARY_FUNCTION void work_item_fence(unsigned flags, int order,
                                      int scope) __asm__("__atomic_work_item_fence");
LIBRARY_FUNCTION void work_item_fence(unsigned flags, int order, int scope) {
    if (scope > __OPENCL_MEMORY_SCOPE_WORK_GROUP) {
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
    } else if (order == __ATOMIC_RELEASE) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    } else if (order == __ATOMIC_ACQUIRE) {
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    } else {
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    }
}

// For hip_fp16.h, which rocPRIM includes.
#define __llvm_amdgcn_rcp_f16(x) (_Float16(1) / (x))
#define __llvm_amdgcn_rcp_2f16(x) (_Float16(1) / static_cast<__half2_raw>(x).data)

#undef ALONG
#undef LIBRARY_FUNCTION
