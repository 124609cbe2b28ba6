/* An estimate of the time that cuBLAS or cuSOLVER takes for a call. The drop-ins compare it with ours, since
 * nothing may be timed at run time. Four calls in five are within a third of it. */
#ifndef CROSSGEMM_VENDOR_COST_H
#define CROSSGEMM_VENDOR_COST_H

#include "device_info.h"

/* Calls for which cuBLAS has kernels of the same kind. A vector product has an m or an n of 1, an outer
 * product a k of 1, and a reduced product has TF32 or 16-bit data. A vector solve is a GETRS or a POTRS of a
 * few columns. A tall GETRF has not been timed, so it has no estimate. */
#define FOR_EACH_VENDOR_FAMILY(X)                                                                            \
    X(PRODUCT)                                                                                               \
    X(VECTOR_PRODUCT)                                                                                        \
    X(OUTER_PRODUCT)                                                                                         \
    X(REDUCED_PRODUCT)                                                                                       \
    X(RANK_K)                                                                                                \
    X(RANK_2K)                                                                                               \
    X(SYMMETRIC)                                                                                             \
    X(TRMM)                                                                                                  \
    X(TRSM) X(VECTOR_TRSM) X(BATCHED_TRSM) X(GETRF) X(TALL_GETRF) X(POTRF) X(GETRS) X(POTRS) X(VECTOR_SOLVE)
#define VENDOR_FAMILY(name) VENDOR_##name,
typedef enum { FOR_EACH_VENDOR_FAMILY(VENDOR_FAMILY) VENDOR_FAMILIES } vendor_family;

typedef struct {
    double start_us;         /* Every call takes this long, even a tiny one. */
    double peak_share;       /* A large call reaches this share of its instruction's peak. */
    double unaligned_factor; /* The arithmetic takes this many times as long unless all lines are 16-byte
                                units. */
    double memory_factor;    /* Memory traffic takes this many times as long as the device's rate says. */
    double tile;             /* A short side of C costs about as much as one of this length. */
    double fixed_k;          /* Starting and storing a tile cost as much as this much more of k. */
    double serial_us;        /* Each step along k that must wait for the one before it adds this much. */
} vendor_costs;

/* crossgemm-survey fits these to timings, and prints the file that defines them. A family that has not been
 * timed has zeros. */
extern const vendor_costs cublas_costs[VENDOR_FAMILIES][GEMM_TYPE_BF16 + 1];

vendor_family vendor_family_of(const gemm_product *call, bool allows_tf32);
/* The call is in its caller's terms, and has a batch of at least 1. Its pointers are not read. */
double vendor_seconds(const vendor_costs *costs, const gemm_product *call, bool reads_c, bool allows_tf32,
                      const device_rates *rates);

#endif
