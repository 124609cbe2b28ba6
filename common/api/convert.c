/* gemm_convert: its checks, and the staging of arrays that the device cannot address. */
#include "core/conversion.h"
#include "core/pointer.h"
#include "host/buffer.h"
#include "overlap.h"
#include "run/context.h"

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

static gemm_status enqueue(const call_environment *env, const convert_call *call) {
    return backend_convert(call->to_type, call->to, call->from_type, call->from, call->count, call->rounding,
                           env->stream);
}

/* A NULL buffer means that the device uses that array in place. */
static gemm_status convert_piece(const call_environment *env, convert_call piece, char *to_buffer,
                                 char *from_buffer) {
    const int64_t to_bytes = piece.count * scalar_size(piece.to_type);
    const int64_t from_bytes = piece.count * scalar_size(piece.from_type);
    char *destination = piece.to;
    if (from_buffer != NULL) {
        TRY(backend_copy(from_buffer, from_bytes, piece.from, from_bytes, from_bytes, 1, env->stream));
        piece.from = from_buffer;
    }
    piece.to = to_buffer != NULL ? to_buffer : destination;
    TRY(enqueue(env, &piece));
    /* The buffer may be host memory, which a copy would touch without regard to the stream. */
    TRY(backend_synchronize(env->stream));
    return to_buffer == NULL
               ? GEMM_SUCCESS
               : backend_copy(destination, to_bytes, to_buffer, to_bytes, to_bytes, 1, env->stream);
}

typedef struct {
    const convert_call *call;
    /* An element takes this many bytes of the buffer, or none if its array is used where it is. */
    int64_t to_bytes, from_bytes;
    int64_t piece_count;
} staged_conversion;

static int64_t plan_pieces(const call_environment *env, void *opaque, int64_t limit, bool is_pinned) {
    staged_conversion *job = opaque;
    const int64_t element_bytes = job->to_bytes + job->from_bytes;
    /* Whole multiples of the alignment keep every piece as well aligned as the first. */
    const int64_t fitting = limit / element_bytes / WORKSPACE_ALIGNMENT * WORKSPACE_ALIGNMENT;
    job->piece_count =
        min64(min64(fitting, MOST_STAGED_ELEMENTS), round_up64(job->call->count, WORKSPACE_ALIGNMENT));
    return job->piece_count * element_bytes;
}

static gemm_status convert_in_pieces(const call_environment *env, const staged_conversion *job,
                                     char *buffer) {
    const convert_call *call = job->call;
    char *to_buffer = job->to_bytes > 0 ? buffer : NULL;
    char *from_buffer = job->from_bytes > 0 ? buffer + job->piece_count * job->to_bytes : NULL;
    for (int64_t done = 0; done < call->count; done += job->piece_count) {
        convert_call piece = *call;
        piece.to += done * scalar_size(call->to_type);
        piece.from += done * scalar_size(call->from_type);
        piece.count = min64(job->piece_count, call->count - done);
        TRY(convert_piece(env, piece, to_buffer, from_buffer));
    }
    return GEMM_SUCCESS;
}

static gemm_status run_conversion(gemm_context *ctx, const convert_call *call) {
    /* The conversion has a record of its own, so that the context still reports on the last product. */
    call_record record = {0};
    const call_environment env = context_environment(ctx, &record);
    staged_conversion job = {
        .call = call,
        .to_bytes = device_addresses(env.device, call->to) ? 0 : scalar_size(call->to_type),
        .from_bytes = device_addresses(env.device, call->from) ? 0 : scalar_size(call->from_type)};
    if (job.to_bytes + job.from_bytes == 0) {
        return enqueue(&env, call);
    }
    staging_buffer buffer;
    TRY(staging_buffer_open(&env, plan_pieces, &job, &buffer));
    return staging_buffer_close(&env, buffer, convert_in_pieces(&env, &job, buffer.memory));
}

gemm_status gemm_convert(gemm_context *ctx, gemm_type to_type, void *to, gemm_type from_type,
                         const void *from, int64_t count, gemm_rounding rounding) {
    const convert_call call = {to_type, from_type, to, from, count, rounding};
    TRY(check_conversion(&call));
    device_visit visit;
    TRY(context_enter(&ctx, &visit));
    return end_visit(visit, count == 0 ? GEMM_SUCCESS : run_conversion(ctx, &call));
}
