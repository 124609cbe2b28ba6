/* gemm_convert: its checks, and the way of host arrays through a buffer. */
#include "call.h"
#include "core/conversion.h"
#include "core/error.h"
#include "core/sizes.h"
#include "overlap.h"
#include "run/workspace.h"

#include <inttypes.h>

/* Longer pieces would take more memory and copy no faster. */
enum { MOST_STAGED_ELEMENTS = 1 << 24 };

typedef struct {
    gemm_type to_type, from_type;
    char *to;
    const char *from;
    int64_t count;
    gemm_rounding rounding;
} convert_call;

static gemm_status check_types(gemm_type to_type, gemm_type from_type) {
    static const char *const names[] = {"COMPLEX_F64", "COMPLEX_F32", "F64", "F32", "F16", "BF16",
                                        "I16",         "U16",         "I32", "U32", "I64", "U64"};
    if (to_type != GEMM_TYPE_F16 && to_type != GEMM_TYPE_BF16 && to_type != GEMM_TYPE_F32) {
        return INVALID("to_type = %d, must be GEMM_TYPE_F32, GEMM_TYPE_F16 or GEMM_TYPE_BF16 (3 to 5)",
                       (int)to_type);
    }
    if (find_conversion(to_type, from_type) < 0) {
        return INVALID("from_type = %d (%s), must be %s to convert to %s", (int)from_type,
                       (unsigned)from_type <= GEMM_TYPE_U64 ? names[from_type] : "no gemm_type",
                       to_type == GEMM_TYPE_F16    ? "F32, F64 or an integer type"
                       : to_type == GEMM_TYPE_BF16 ? "F32 or F64"
                                                   : "F16 or BF16",
                       names[to_type]);
    }
    return GEMM_SUCCESS;
}

static byte_lines one_line(const void *array, int64_t bytes) {
    return (byte_lines){(uintptr_t)array, bytes, bytes, 1};
}

static gemm_status check_conversion(const convert_call *call) {
    TRY(check_types(call->to_type, call->from_type));
    if ((unsigned)call->rounding >= ROUNDING_COUNT) {
        return INVALID("rounding = %d, must be a gemm_rounding (0 to 3)", (int)call->rounding);
    }
    const int64_t to_size = scalar_size(call->to_type);
    const int64_t from_size = scalar_size(call->from_type);
    if (call->count < 0 || call->count > INT64_MAX / max64(to_size, from_size)) {
        return INVALID("count = %" PRId64 "%s", call->count,
                       call->count < 0 ? ", must not be negative" : ": the size in bytes overflows");
    }
    if (call->count == 0) {
        return GEMM_SUCCESS;
    }
    TRY(check_pointer("to", call->to, to_size));
    TRY(check_pointer("from", call->from, from_size));
    if (lines_overlap(one_line(call->to, call->count * to_size),
                      one_line(call->from, call->count * from_size))) {
        return INVALID("to = %p overlaps from = %p with count = %" PRId64, (void *)call->to,
                       (const void *)call->from, call->count);
    }
    return GEMM_SUCCESS;
}

static gemm_status enqueue(const gemm_context *ctx, const convert_call *call) {
    return backend_convert(call->to_type, call->to, call->from_type, call->from, call->count, call->rounding,
                           ctx->stream);
}

/* A NULL buffer stands for an array that is used where it is. */
static gemm_status convert_piece(const gemm_context *ctx, convert_call piece, char *to_buffer,
                                 char *from_buffer) {
    const int64_t to_bytes = piece.count * scalar_size(piece.to_type);
    const int64_t from_bytes = piece.count * scalar_size(piece.from_type);
    char *destination = piece.to;
    if (from_buffer != NULL) {
        TRY(backend_copy(from_buffer, from_bytes, piece.from, from_bytes, from_bytes, 1, ctx->stream));
        piece.from = from_buffer;
    }
    piece.to = to_buffer != NULL ? to_buffer : destination;
    TRY(enqueue(ctx, &piece));
    /* The buffer may be host memory, which a copy would touch without regard to the stream. */
    TRY(backend_synchronize(ctx->stream));
    return to_buffer == NULL
               ? GEMM_SUCCESS
               : backend_copy(destination, to_bytes, to_buffer, to_bytes, to_bytes, 1, ctx->stream);
}

static gemm_status convert_in_pieces(gemm_context *ctx, const void *job, void *buffer, int64_t *capacity) {
    const convert_call *call = job;
    const int64_t to_size = scalar_size(call->to_type);
    const int64_t from_size = scalar_size(call->from_type);
    const bool stages_to = !context_reaches(ctx, call->to);
    const bool stages_from = !context_reaches(ctx, call->from);
    const int64_t staged_size = !stages_to ? from_size : stages_from ? to_size + from_size : to_size;
    /* Whole multiples of the alignment keep every piece as well aligned as the first. */
    const int64_t fitting = *capacity / staged_size / WORKSPACE_ALIGNMENT * WORKSPACE_ALIGNMENT;
    const int64_t step =
        min64(min64(fitting, MOST_STAGED_ELEMENTS), round_up64(call->count, WORKSPACE_ALIGNMENT));
    if (buffer == NULL) {
        *capacity = step * staged_size;
        return GEMM_SUCCESS;
    }
    char *to_buffer = stages_to ? buffer : NULL;
    char *from_buffer = stages_from ? (char *)buffer + step * (staged_size - from_size) : NULL;
    for (int64_t done = 0; done < call->count; done += step) {
        convert_call piece = *call;
        piece.to += done * to_size;
        piece.from += done * from_size;
        piece.count = min64(step, call->count - done);
        TRY(convert_piece(ctx, piece, to_buffer, from_buffer));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_conversion(gemm_context *ctx, const convert_call *call) {
    if (context_reaches(ctx, call->to) && context_reaches(ctx, call->from)) {
        return enqueue(ctx, call);
    }
    /* gemm_last_method goes on describing the last product. */
    const bool allocation_failed = ctx->last.allocation_failed;
    const gemm_status status = workspace_stage(ctx, convert_in_pieces, call);
    ctx->last.allocation_failed = allocation_failed;
    return status;
}

gemm_status gemm_convert(gemm_context *ctx, gemm_type to_type, void *to, gemm_type from_type,
                         const void *from, int64_t count, gemm_rounding rounding) {
    const convert_call call = {to_type, from_type, to, from, count, rounding};
    TRY(check_conversion(&call));
    int previous;
    TRY(context_enter(&ctx, &previous));
    return context_leave(ctx, previous, count == 0 ? GEMM_SUCCESS : run_conversion(ctx, &call));
}
