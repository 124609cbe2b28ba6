/* Which calls a drop-in takes. The answer is a pure function of the call, the settings and the device's
 * model, so a program's runs repeat unless memory is short. */
#ifndef CROSSGEMM_DROPIN_ROUTE_H
#define CROSSGEMM_DROPIN_ROUTE_H

#include <crossgemm.h>

typedef enum {
    TAKEN,
    TOO_SMALL,
    NO_CLEAR_GAIN,
    NOT_ASKED_FOR,
    PEDANTIC,
    EMULATED,
    NOT_SERVED,
    BAD_ARGUMENTS,
    SHARE_OF_DEVICE,
    SIZE_QUERY,
    DIRECTED_ROUNDING,
    HOST_MEMORY,
    MEMORY_SHORT,
    CAPTURED,
    NO_DEVICE,
    FAILED,
    VERDICTS
} route_verdict;

/* The rival is whoever would have had the call. */
typedef enum { RIVAL_SLOW_LOOP, RIVAL_CPU_BLAS, RIVAL_CUBLAS, RIVAL_ROCBLAS } route_rival;

/* This part needs only the shape, and takes nanoseconds. */
route_verdict dropin_route_by_size(route_rival rival, const gemm_product *product);

/* What a call allows beyond the conventional product. */
typedef struct {
    bool three_products, tf32;
} route_leave;

gemm_math dropin_math_for(route_rival rival, route_leave leave);

enum { REMEMBERED_ROUTES = 64, ROUTE_KEY_WORDS = 6 };

/* Planning takes microseconds, and programs repeat their shapes. It is empty when it is all zeros. */
typedef struct {
    int64_t keys[REMEMBERED_ROUTES][ROUTE_KEY_WORDS];
    route_verdict verdicts[REMEMBERED_ROUTES];
} route_cache;

/* It is false if the user has said which calls to take. */
bool dropin_routes_by_prediction(void);

/* A GPU's own BLAS is close enough to need this second part, after the first. It may change the context's
 * math mode. */
route_verdict dropin_route_by_prediction(gemm_context *ctx, route_cache *cache, const gemm_product *product,
                                         route_leave leave);

/* Judges a call that was taken once more, when memory is short. `with_less` is the prediction for the
 * workspace that can be had. This too may change the context's math mode. */
bool dropin_is_still_worth_taking(gemm_context *ctx, const gemm_product *product, route_leave leave,
                                  gemm_prediction with_less);

/* Gives the verdict on a call that the library refused. */
route_verdict dropin_verdict_of(gemm_status status);

#endif
