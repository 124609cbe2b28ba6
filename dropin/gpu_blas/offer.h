/* A call of a GPU's BLAS or solver, which is offered to crossgemm before it is passed on. cublas.c and
 * rocblas.c each describe their vendor and list its names, and export.h turns each name into a function. */
#ifndef CROSSGEMM_GPU_BLAS_OFFER_H
#define CROSSGEMM_GPU_BLAS_OFFER_H

#include "shared/forward.h"
#include "shared/services.h"

/* A matrix that is added to the product afterwards, times its factor. An ld of 0 repeats one column. */
typedef struct {
    const void *factor, *matrix;
    int64_t ld, stride;
} addend;

typedef struct {
    const void *site; /* The caller's address. */
    const fetched_function *fetched;
    void *handle;
    gemm_product product;
    caller_permissions permissions;
    bool reads_c;            /* The result depends on what C holds, or it may, since beta is on the device. */
    route_verdict objection; /* TAKEN unless an argument is a reason to pass the call on. */
    struct timed_call *timed; /* NULL unless there is to be a report. */
    /* The further arguments of the Ex calls, with the vendor's own values. */
    struct {
        int a_type, b_type, c_type, d_type, compute, algorithm, solution;
        unsigned flags;
        void *d;
        int64_t ldd, stride_d;
    } ex;
    /* The further arguments of cublasLtMatmul. Its D is the product's C. */
    struct {
        void *operation, *a_layout, *b_layout, *c_layout, *d_layout, *algorithm, *stream;
        const void *c;
    } lt;
    /* cuSOLVER's arguments that only its own algorithms need. */
    struct {
        void *options, *work, *host_work;
        int work_length;
        size_t host_bytes;
    } unused;
    addend addends[2];
    int addend_count;
    void *workspace; /* The caller's, or NULL. */
    size_t workspace_bytes;
} vendor_call;

/* The settings of the caller's handle. */
typedef struct {
    void *stream;
    bool has_device_scalars, allows_tf32;
} handle_state;

/* What an exported name means, and what is kept for it. */
typedef struct {
    gemm_routine routine;
    gemm_type type;
    enum { NO_BATCH, STRIDED_BATCH, POINTER_BATCH } batch;
    bool is_3m;
    /* Unless it is NULL, this reads whatever is special about the name into the call. */
    void (*interpret)(vendor_call *call);
    /* Unless it is NULL, this takes the place of the vendor's read_handle. */
    route_verdict (*read_settings)(vendor_call *call, handle_state *state);
    routine_tally tally;
    context_group contexts;
} vendor_routine;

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
/* Warns that no library has the name, and gives the status to return. */
int report_missing_vendor(const char *name);

/* This is true while the thread is in a call that we passed on. Whatever the vendor calls meanwhile, as
 * cuBLAS does cuBLASLt, is part of that call, and is not offered again. */
extern _Thread_local bool is_inside_vendor;
/* Whether a call is such a one, and there is a function to pass it on to. */
bool goes_straight_on(any_function *next);

/* ---- For describing a vendor */

/* The reproducible mode overrules any objection that concerns only how the caller wants a call computed. */
static inline route_verdict unless_reproducible(route_verdict objection) {
    return must_reproduce() ? TAKEN : objection;
}

/* Gives the function that the caller would reach by another name of the library that it called, or NULL. */
any_function *find_as_caller(const char *name, const vendor_call *call);
/* Gives a function of the vendor's library that the caller uses, or NULL. */
any_function *find_in_vendor(const char *name, const vendor_call *call);
/* Calls one of that library's getters on the call's handle, and gives false if that fails. */
bool get_from_handle(const char *getter, const vendor_call *call, void *value);

/* SYRKX and HERKX have the arguments of a rank-2k update, but compute only the first of its two products. */
void interpret_rank_kx(vendor_call *call);

/* Whether work on a CUDA stream would run in a context of the program's own, or in a green context, which has
 * only some of the multiprocessors. It changes nothing, and opens no context. */
bool is_outside_primary_context(void *stream);

/* Whether the address is in a CUDA device's own memory, and so neither managed nor the host's. */
bool is_device_memory(const void *address);

/* ---- addends.c */

/* These point to the number in the host's memory. */
const void *scalar_zero(gemm_type type);
const void *scalar_one(gemm_type type);

/* Gives the time that the call's addends take. It reads no address. */
double predict_addends(gemm_context *ctx, const vendor_call *call);
/* Gives TAKEN if adding them cannot be refused, and adds their time to the product's. */
route_verdict check_addends(gemm_context *ctx, const vendor_call *call, gemm_prediction *prediction);
gemm_status add_addends(gemm_context *ctx, const vendor_call *call);

/* ---- timed_call.c
 *
 * For a report, an exported function offers its call through begin_timed_call. While `wants_vendor` is set,
 * it then calls the vendor, with every array that may be written passed through timed_argument, and gives the
 * status to resume_timed_call. At last it returns `status`. */
typedef struct timed_call {
    bool wants_vendor;
    int status;
    /* offer_call sets these two. The estimate is the vendor's time for a call that was taken. */
    route_verdict verdict;
    double estimate;
    /* The rest is for the timing itself. */
    const vendor_call *call;
    stopwatch watch;
    shape_record *times;
    bool is_in_trial;
    vendor_trial trial;
} timed_call;

void begin_timed_call(timed_call *timed, vendor_routine *routine, vendor_call *call, any_function *next);
/* This is the first step of begin_timed_call. It leaves the stopwatch running. */
void offer_timed_call(timed_call *timed, vendor_routine *routine, vendor_call *call, any_function *next);
void resume_timed_call(timed_call *timed, int vendors_status);
void *timed_argument(const timed_call *timed, const void *array);
/* offer_call calls this as soon as the product is known. */
void start_timing(const vendor_routine *routine, const vendor_call *call);

/* ---- gain.c */

/* It is false if the user has said which calls to take, by a size or by the reproducible mode. */
static inline bool routes_by_prediction(void) {
    return dropin()->settings()->min_size == NOT_SET && !must_reproduce();
}

/* The second step of the decision, for a call that is large enough. It assumes plenty of memory, and may
 * change the context's math mode. */
predicted_route route_by_prediction(pooled_context *context, const vendor_call *call);
bool gains_clearly(const vendor_call *call, double vendor_seconds, gemm_prediction ours);

#endif
