/* The part of cuBLASLt that the tests use. Its stand-in has the same functions as the real library. */
#ifndef CROSSGEMM_TEST_LT_API_H
#define CROSSGEMM_TEST_LT_API_H

#include <stddef.h>
#include <stdint.h>

int cublasLtCreate(void **handle);
int cublasLtMatmulDescCreate(void **operation, int compute_type, int scale_type);
int cublasLtMatmulDescDestroy(void *operation);
int cublasLtMatmulDescSetAttribute(void *operation, int attribute, const void *value, size_t bytes);
int cublasLtMatmulDescGetAttribute(void *operation, int attribute, void *value, size_t bytes,
                                   size_t *written);
int cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t cols, int64_t ld);
int cublasLtMatrixLayoutDestroy(void *layout);
int cublasLtMatrixLayoutSetAttribute(void *layout, int attribute, const void *value, size_t bytes);
int cublasLtMatrixLayoutGetAttribute(void *layout, int attribute, void *value, size_t bytes, size_t *written);

#define MATMUL_PARAMETERS                                                                                    \
    void *handle, void *operation, const void *alpha, const void *a, void *a_layout, const void *b,          \
        void *b_layout, const void *beta, const void *c, void *c_layout, void *d, void *d_layout,            \
        const void *algorithm, void *workspace, size_t workspace_bytes, void *stream
#define MATMUL_ARGUMENTS                                                                                     \
    handle, operation, alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout, algorithm,           \
        workspace, workspace_bytes, stream
int cublasLtMatmul(MATMUL_PARAMETERS);

enum { LAYOUT_TYPE, LAYOUT_ORDER, LAYOUT_ROWS, LAYOUT_COLS, LAYOUT_LD, LAYOUT_BATCH, LAYOUT_STRIDE };
enum { COMPUTE_TYPE, SCALE_TYPE, POINTER_MODE, TRANS_A, TRANS_B, TRANS_C, FILL_MODE, EPILOGUE, BIAS_POINTER };
enum { BIAS_STRIDE = 10, SM_COUNT_TARGET = 15, AUX_TYPE = 22, BIAS_TYPE = 26, BATCH_INVARIANCE = 41 };
/* Only the stand-in has this one, as a later release might. */
enum { FUTURE_ATTRIBUTE = 50 };

#endif
