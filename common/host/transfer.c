#include "transfer.h"

#include "core/error.h"
#include "core/sizes.h"
#include "run/backend.h"

/* The same bytes in as few, and as long, lines as they make. */
static transfer merged(transfer t) {
    if (t.matrices > 1 && t.stride % t.lines == 0 && t.stride / t.lines == t.pitch) {
        t.lines *= t.matrices;
        t.matrices = 1;
    }
    if (t.pitch == t.line_bytes) {
        t.pitch = t.line_bytes *= t.lines;
        t.lines = 1;
    }
    return t;
}

gemm_status transfer_directly(const transfer *t, void *stream) {
    const transfer x = merged(*t);
    for (int64_t i = 0; i < x.matrices; ++i) {
        char *host = x.host + i * x.stride;
        char *device = x.device + i * x.lines * x.line_bytes;
        TRY(x.kind == UPLOAD
                ? backend_copy(device, x.line_bytes, host, x.pitch, x.line_bytes, x.lines, stream)
                : backend_copy(host, x.pitch, device, x.line_bytes, x.line_bytes, x.lines, stream));
    }
    return GEMM_SUCCESS;
}

static void add_f32(float *restrict to, const float *restrict from, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        to[i] += from[i];
    }
}

static void add_f64(double *restrict to, const double *restrict from, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        to[i] += from[i];
    }
}

static void move_run(transfer_kind kind, void *host, void *packed, size_t bytes) {
    switch (kind) {
    case UPLOAD:
        memcpy(packed, host, bytes);
        break;
    case DOWNLOAD:
        memcpy(host, packed, bytes);
        break;
    case DOWNLOAD_ADDING_F32:
        add_f32(host, packed, bytes / sizeof(float));
        break;
    case DOWNLOAD_ADDING_F64:
        add_f64(host, packed, bytes / sizeof(double));
        break;
    }
}

void transfer_piece(const transfer *t, int64_t offset, int64_t bytes, void *piece) {
    const transfer x = merged(*t);
    int64_t within = offset % x.line_bytes;
    int64_t line = offset / x.line_bytes % x.lines;
    int64_t matrix = offset / x.line_bytes / x.lines;
    for (int64_t done = 0; done < bytes; within = 0) {
        const int64_t run = min64(x.line_bytes - within, bytes - done);
        move_run(x.kind, x.host + matrix * x.stride + line * x.pitch + within, (char *)piece + done,
                 (size_t)run);
        done += run;
        if (++line == x.lines) {
            line = 0;
            ++matrix;
        }
    }
}
