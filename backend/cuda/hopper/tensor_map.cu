#include "driver.h"
#include "pipeline.h"

namespace gemm_detail {

gemm_status describe_tensor(CUtensorMap *map, const void *data, int element_bytes, int64_t length,
                            int64_t lines, int64_t ld, int64_t count, int64_t stride, int box_lines) {
    static const auto encode =
        reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(find_driver_function("cuTensorMapEncodeTiled"));
    if (encode == nullptr) {
        return FAIL(GEMM_DEVICE_ERROR, "the driver has no cuTensorMapEncodeTiled");
    }
    // TMA rounds f32 to TF32, where wgmma itself would truncate.
    const CUtensorMapDataType type = element_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                     : element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                                          : CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
    const cuuint64_t extents[] = {cuuint64_t(length), cuuint64_t(lines), cuuint64_t(count)};
    const cuuint64_t strides[] = {cuuint64_t(ld * element_bytes),
                                  cuuint64_t((count > 1 ? stride : ld) * element_bytes)};
    const cuuint32_t box[] = {cuuint32_t(ROW_BYTES / element_bytes), cuuint32_t(box_lines), 1};
    const cuuint32_t dense[] = {1, 1, 1};
    // An L2 promotion of 256 bytes would cost a seventh of the speed on lines that are not aligned.
    const CUresult result = encode(map, type, 3, const_cast<void *>(data), extents, strides, box, dense,
                                   CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                   CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return result == CUDA_SUCCESS
               ? GEMM_SUCCESS
               : FAIL(GEMM_DEVICE_ERROR, "describing an operand: driver error %d", int(result));
}

} // namespace gemm_detail
