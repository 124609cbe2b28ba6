/* Paths that only some chips take, run on whichever device there is under a changed description. */
#include "core/types.h"
#include "integer_fixture.h"
#include "routine_fixture.h"
#include "run/devices.h"

#include <math.h>
#include <stdlib.h>

static char *result_with_f64_rate(fixture *f, double share_of_bytes) {
    static gemm_device devices[2];
    gemm_context *ctx = f->given.ctx;
    const bool is_slow = share_of_bytes < 1;
    devices[is_slow] = *ctx->device;
    devices[is_slow].rates.f64 = share_of_bytes * ctx->device->rates.bytes;
    ctx->device = &devices[is_slow];
    fixture_check(f);
    CHECK(ctx->last.plan.integer.avoids_f64 == is_slow && last_outcome(ctx).native_tiles == 0);
    return fixture_download(f);
}

/* Few bits at all distances below the largest number give ties where the operands are rounded. */
static void store_short_numbers(fixture *f, int operand, int exponent, random_source *source) {
    const int64_t vectors = operand == A ? f->host.m : f->host.n;
    const int spread = scalar_size(f->host.type) == 8 ? 64 : 34;
    for (int64_t i = 0; i < vectors * f->host.k; ++i) {
        double parts[2];
        for (int part = 0; part < 2; ++part) {
            parts[part] = ldexp((double)random_between(source, -7, 7),
                                exponent - (int)random_between(source, 0, spread));
        }
        fixture_set(f, operand, operand == A ? i % vectors : i / vectors,
                    operand == A ? i / vectors : i % vectors, parts[0], parts[1]);
    }
}

TEST(slow_f64_units_change_no_bit_of_the_integer_path) {
    gemm_context *ctx = create_integer_context();
    ctx->settings.forced_method = GEMM_METHOD_INTEGER;
    random_source source = {64};
    EVERY_INTEGER_TYPE(type) {
        const int subnormal = scalar_size(type) == 8 ? -1025 : -129;
        for (int i = 0; i < INTEGER_LEVELS + 4; ++i) {
            const int other = i - INTEGER_LEVELS;
            ctx->settings.least_level = other < 0 ? i : 0;
            CHECK_OK(gemm_set_math(ctx, other < 0    ? GEMM_MATH_INTEGER
                                        : other == 0 ? GEMM_MATH_REPRODUCIBLE
                                                     : GEMM_MATH_NORMWISE));
            CHECK_OK(gemm_set_tolerance(ctx, other == 3 ? 1e-3 : 0));
            const int64_t side = on_gpu_else(140, 9);
            fixture *f = fixture_create((product_case){
                .ctx = ctx, .type = type, .m = side, .n = side, .k = 100, .seed = (uint64_t)i});
            if (other >= 0) {
                store_short_numbers(f, A, other == 2 ? subnormal : 0, &source);
                store_short_numbers(f, B, other == 2 ? 100 : 0, &source);
            }
            char *expected = result_with_f64_rate(f, 10);
            char *found = result_with_f64_rate(f, 0.5);
            CHECK_THAT(memcmp(expected, found, (size_t)f->arrays[C].bytes) == 0, "%s, case %d",
                       product_name(type), i);
            free(expected);
            free(found);
            fixture_destroy(f);
        }
    }
    gemm_destroy(ctx);
}

/* Gives a kind of host memory that kernels can really use. */
static location share_host_memory(gemm_context *ctx) {
    static gemm_device sharing;
    const gemm_device *real;
    CHECK_OK(find_device(ctx->device->index, &real));
    sharing = *real;
    sharing.shares_host_memory = true;
    ctx->device = &sharing;
    return real->shares_host_memory ? ON_HOST : PINNED;
}

/* This reads C as a program would, where a copy by the runtime would wait for the stream. */
static void check_was_complete(const fixture *f, gemm_context *ctx) {
    const size_t bytes = (size_t)f->arrays[C].bytes;
    char *at_return = memcpy(test_allocate((int64_t)bytes), f->arrays[C].memory, bytes);
    CHECK_OK(gemm_synchronize(ctx));
    CHECK(memcmp(at_return, f->arrays[C].memory, bytes) == 0 && !ctx->last.staged);
    free(at_return);
}

TEST(shared_host_memory_is_used_in_place_and_waited_for) {
    require_gpu_backend();
    gemm_context *ctx = create_context();
    const location host = share_host_memory(ctx);
    const int64_t side = on_gpu_else(200, 20);
    EVERY_TYPE(type) {
        const product_case given = {.ctx = ctx,
                                    .type = type,
                                    .m = side,
                                    .n = side,
                                    .k = side,
                                    .beta = {1},
                                    .where = {host, ON_DEVICE, host},
                                    .whole_numbers = true};
        for (int grouped = 0; grouped < 2; ++grouped) {
            fixture *f = fixture_create(given);
            fixture_upload(f);
            CHECK_OK(grouped ? gemm_multiply_grouped(ctx, &f->call, 1) : fixture_call(f));
            check_was_complete(f, ctx);
            fixture_verify(f);
            fixture_destroy(f);
        }
        if (type <= GEMM_TYPE_F32) {
            routine_fixture *r = routine_create((routine_case){
                .product = given, .routine = GEMM_ROUTINE_SYMM, .uplo = GEMM_LOWER, .side = GEMM_LEFT});
            routine_upload(r);
            CHECK_OK(routine_call(r));
            check_was_complete(r->product, ctx);
            routine_verify(r);
            routine_destroy(r);
        }
    }
    gemm_destroy(ctx);
}

TEST(shared_host_memory_can_be_captured) {
    void *stream = platform_create_stream();
    gemm_context *ctx = create_context();
    CHECK_OK(gemm_set_stream(ctx, stream));
    const location host = share_host_memory(ctx);
    EVERY_TYPE(type) {
        fixture *f = fixture_create(
            (product_case){.ctx = ctx, .type = type, .m = 9, .n = 8, .k = 7, .where = {host, host, host}});
        fixture_upload(f);
        platform_begin_capture(stream);
        CHECK_OK(fixture_call(f));
        void *graph = platform_end_capture(stream);
        fixture_verify_untouched(f);
        platform_launch_graph(graph, stream);
        CHECK_OK(gemm_synchronize(ctx));
        fixture_verify(f);
        platform_destroy_graph(graph);
        fixture_destroy(f);
    }
    gemm_destroy(ctx);
    platform_destroy_stream(stream);
}
