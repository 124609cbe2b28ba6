#include "transfer.h"

#include "core/error.h"
#include "run/backend.h"

transfer view_transfer(matrix_view view) {
    const matrix_view x = view.array.transposed ? transposed(view) : view;
    const int64_t size = element_size(x.type);
    return (transfer){.fill = x.fill,
                      .host = (char *)x.array.data,
                      .line_bytes = x.rows * size,
                      .lines = x.array.ld != 0 ? x.cols : 1,
                      .matrices = x.array.stride != 0 ? x.batch : 1,
                      .pitch = (x.array.ld != 0 ? x.array.ld : x.rows) * size,
                      .stride = x.array.stride * size};
}

transfer operand_transfer(const gemm_problem *p, int operand) {
    const matrix_view views[OPERAND_COUNT] = {
        {p->a, p->type, p->m, p->k, .batch = p->batch},
        {p->b, p->type, p->k, p->n, .batch = p->batch},
        {p->c, result_type(p->type), p->m, p->n, p->batch, .fill = p->fill}};
    return view_transfer(views[operand]);
}

static char *host_line(const transfer *t, int64_t matrix, int64_t line) {
    return (t->table != NULL ? (char *)t->table[matrix] : t->host + matrix * t->stride) + line * t->pitch;
}

/* Merges lines and matrices that are contiguous, so that the transfer has fewer and longer lines. */
static transfer merged(transfer t) {
    if (t.fill != GEMM_FULL) {
        return t;
    }
    if (t.table == NULL && t.matrices > 1 && t.stride % t.lines == 0 && t.stride / t.lines == t.pitch) {
        t.lines *= t.matrices;
        t.matrices = 1;
    }
    if (t.pitch == t.line_bytes) {
        t.pitch = t.line_bytes *= t.lines;
        t.lines = 1;
    }
    return t;
}

/* Gives the bytes of a line that the fill covers. */
static row_range filled_bytes(const transfer *t, int64_t line) {
    if (t->fill == GEMM_FULL) {
        return (row_range){0, t->line_bytes};
    }
    const row_range rows = filled_rows(t->fill, t->lines, line);
    const int64_t entry_bytes = t->line_bytes / t->lines;
    return (row_range){rows.first * entry_bytes, rows.end * entry_bytes};
}

gemm_status transfer_directly(const transfer *t, void *stream) {
    const transfer x = merged(*t);
    const int64_t lines_at_once = x.fill == GEMM_FULL ? x.lines : 1;
    for (int64_t matrix = 0; matrix < x.matrices; ++matrix) {
        for (int64_t line = 0; line < x.lines; line += lines_at_once) {
            const row_range filled = filled_bytes(&x, line);
            const int64_t bytes = filled.end - filled.first;
            char *host = host_line(&x, matrix, line) + filled.first;
            char *device = x.device + (matrix * x.lines + line) * x.line_bytes + filled.first;
            TRY(x.kind == UPLOAD
                    ? backend_copy(device, x.line_bytes, host, x.pitch, bytes, lines_at_once, stream)
                    : backend_copy(host, x.pitch, device, x.line_bytes, bytes, lines_at_once, stream));
        }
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

static void copy_or_add(transfer_kind kind, void *host, void *packed, size_t bytes) {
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
        const row_range filled = filled_bytes(&x, line);
        const int64_t first = max64(within, filled.first);
        const int64_t end = min64(within + run, filled.end);
        if (first < end) {
            copy_or_add(x.kind, host_line(&x, matrix, line) + first, (char *)piece + done + first - within,
                        (size_t)(end - first));
        }
        done += run;
        if (++line == x.lines) {
            line = 0;
            ++matrix;
        }
    }
}
