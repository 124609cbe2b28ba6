/* A call of a GPU's BLAS, which is offered to crossgemm before it is passed on. cublas.c and rocblas.c each
 * describe their vendor and list its names, and export.h turns each name into a function. */
#ifndef CROSSGEMM_GPU_BLAS_OFFER_H
#define CROSSGEMM_GPU_BLAS_OFFER_H

#include "shared/forward.h"
#include "shared/services.h"

typedef struct {
    const void *site; /* The caller's address. */
    void *handle;
    gemm_product product;
    caller_permissions permissions;
    bool reads_c;            /* The result depends on what C holds, or it may, since beta is on the device. */
    route_verdict objection; /* TAKEN unless an argument is a reason to pass the call on. */
    /* The further arguments of the Ex calls, with the vendor's own values. */
    struct {
        int a_type, b_type, c_type, d_type, compute, algorithm, solution;
        unsigned flags;
        void *d;
        int64_t ldd, stride_d;
    } ex;
} vendor_call;

/* What an exported name means, and what is kept for it. */
typedef struct {
    gemm_routine routine;
    gemm_type type;
    enum { NO_BATCH, STRIDED_BATCH, POINTER_BATCH } batch;
    bool is_3m;
    /* Unless it is NULL, this reads whatever is special about the name into the call. */
    void (*interpret)(vendor_call *call);
    routine_tally tally;
    context_group contexts;
} vendor_routine;

/* The settings of the caller's handle. */
typedef struct {
    void *stream;
    bool has_device_scalars, allows_tf32;
} handle_state;

typedef struct {
    vendor_kind kind;
    /* The vendor's statuses for a call that failed after it had changed C, and for a missing library. */
    int failed_status, missing_status;
    /* Gives TAKEN unless the handle's settings are a reason to pass the call on. */
    route_verdict (*read_handle)(const vendor_call *call, handle_state *state);
    /* Every release of the vendor's library has this getter, so it identifies the library. */
    const char *stream_getter;
} vendor_description;

extern const vendor_description vendor;

enum { PASS_ON = -1 };

/* Gives PASS_ON if the call is for `next`, and otherwise the status to return to the caller. */
int offer_call(vendor_routine *routine, vendor_call *call, any_function *next);

/* ---- For describing a vendor */

/* The reproducible mode overrules any objection that concerns only how the caller wants a call computed. */
static inline route_verdict unless_reproducible(route_verdict objection) {
    return must_reproduce() ? TAKEN : objection;
}

/* Gives a function of the vendor's library that the caller uses, or NULL. */
any_function *find_in_vendor(const char *name, const vendor_call *call);
/* Calls one of that library's getters on the call's handle, and gives false if that fails. */
bool get_from_handle(const char *getter, const vendor_call *call, void *value);

/* SYRKX and HERKX have the arguments of a rank-2k update, but compute only the first of its two products. */
void interpret_rank_kx(vendor_call *call);

/* Whether work on a CUDA stream would run in a context of the program's own, or in a green context, which has
 * only some of the multiprocessors. It changes nothing, and opens no context. */
bool is_outside_primary_context(void *stream);

/* ---- gain.c */

/* The second step of the decision, for a call that is large enough. It assumes plenty of memory, and may
 * change the context's math mode. */
predicted_route route_by_prediction(pooled_context *context, const vendor_call *call);
bool gains_clearly(double vendor_seconds, gemm_prediction ours);

#endif
