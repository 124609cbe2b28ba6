// f16, bf16 and TF32 products on wgmma.
//
// The kernel computes the transpose of C, so that a thread's pairs of sums are neighbours in memory. A
// complex product arrives as a real one with m and k doubled, and then each pair is one entry.
#include "pipeline.h"

namespace gemm_detail {

template <class T, int Width, bool AAcrossK, bool BAcrossK>
struct float_work {
    using input = T;
    using sum = float;
    static constexpr int width = Width, step_k = row_bytes / int(sizeof(T));
    static constexpr bool tall_across_k = BAcrossK, wide_across_k = AAcrossK;

    gemm_matrix c; // in floats
    bool shared_a, shared_b;
    int m, n, step_count, tiles_m, tiles_n;
    int64_t tile_count;
    gemm_complex<float> alpha, beta;

    __device__ int64_t tiles() const { return tile_count; }
    __device__ int steps() const { return step_count; }
    __device__ tile_place place(int64_t tile) const { return place_tile<8>(tile, tiles_n, tiles_m); }

    static __device__ int3 box(bool across_k, int index, int step, int matrix) {
        return across_k ? int3{index, step * step_k, matrix} : int3{step * step_k, index, matrix};
    }

    __device__ int3 tall_box(tile_place at, int first, int step) const {
        return box(BAcrossK, int(at.row) * cluster_rows + first, step, shared_b ? 0 : int(at.matrix));
    }

    __device__ int3 wide_box(tile_place at, int first, int step) const {
        return box(AAcrossK, int(at.col) * Width + first, step, shared_a ? 0 : int(at.matrix));
    }

    using pair = gemm_complex<float>;

    template <bool Whole>
    static GEMM_DEVICE pair read(uintptr_t at, int left) {
        if constexpr (Whole) {
            return load_global<pair>(at);
        } else {
            return {left > 0 ? load_global<float>(at) : 0, left > 1 ? load_global<float>(at + 4) : 0};
        }
    }

    template <bool Whole>
    static GEMM_DEVICE void write(uintptr_t at, int left, pair value) {
        if (Whole) {
            store_global(at, value);
        }
        if (!Whole && left > 0) {
            store_global(at, value.re);
        }
        if (!Whole && left > 1) {
            store_global(at + 4, value.im);
        }
    }

    // `left` floats of the column remain from `at`.
    template <bool Whole, bool ReadsC>
    GEMM_DEVICE void store_column(uintptr_t at, int left, const float *sums) const {
        constexpr bool maybe_complex = std::is_same_v<T, float>;
        const pair a = {alpha.re, maybe_complex ? alpha.im : 0}, b = {beta.re, maybe_complex ? beta.im : 0};
        // All reads of a group come before its writes, so that their latencies overlap.
        constexpr int group = 16;
        GEMM_UNROLL
        for (int first = 0; first < Width / 8; first += group) {
            pair old[group];
            GEMM_UNROLL
            for (int j = first; ReadsC && j < first + group; ++j) {
                old[j - first] = read<Whole>(at + 32 * j, left - 8 * j);
            }
            GEMM_UNROLL
            for (int j = first; j < first + group; ++j) {
                const pair product = scaled(a, pair{sums[4 * j], sums[4 * j + 1]});
                write<Whole>(at + 32 * j, left - 8 * j,
                             ReadsC ? plus(product, scaled(b, old[j - first])) : product);
            }
        }
    }

    GEMM_DEVICE void finish(tile_place at, int row, int col, const float (&sums)[Width / 2]) const {
        const uintptr_t matrix = matrix_address<float>(c, at.matrix);
        const int first = int(at.col) * Width;
        const bool whole = first + Width <= m && columns_aligned<float, 8>(matrix, c.ld, 0);
        GEMM_UNROLL
        for (int i = 0; i < 2; ++i) {
            const int column = int(at.row) * cluster_rows + row + 8 * i;
            const uintptr_t start = matrix + uintptr_t(column * c.ld + first + col) * sizeof(float);
            if (column >= n) {
                continue;
            }
            if (is_zero(beta)) {
                whole ? store_column<true, false>(start, 0, sums + 2 * i)
                      : store_column<false, false>(start, m - first - col, sums + 2 * i);
            } else {
                whole ? store_column<true, true>(start, 0, sums + 2 * i)
                      : store_column<false, true>(start, m - first - col, sums + 2 * i);
            }
        }
    }
};

template <class T, int Width, bool AAcrossK, bool BAcrossK>
static gemm_status launch_floats(const gemm_problem &p, const gemm_device *device, void *stream) {
    using work = float_work<T, Width, AAcrossK, BAcrossK>;
    const auto describe = [&](CUtensorMap *map, const gemm_matrix &x, bool across_k, int64_t extent) {
        return describe_tensor(map, x.data, sizeof(T), across_k ? extent : p.k, across_k ? p.k : extent, x.ld,
                               x.stride != 0 ? p.batch : 1, x.stride);
    };
    pipeline_job<work> job;
    TRY(describe(&job.wide, p.a, AAcrossK, p.m));
    TRY(describe(&job.tall, p.b, BAcrossK, p.n));
    const int64_t tiles_m = ceil_div(p.m, Width), tiles_n = ceil_div(p.n, cluster_rows);
    job.work = {p.c,
                p.a.stride == 0,
                p.b.stride == 0,
                int(p.m),
                int(p.n),
                int(ceil_div(p.k, work::step_k)),
                int(tiles_m),
                int(tiles_n),
                tiles_m * tiles_n * p.batch,
                {float(p.alpha[0]), float(p.alpha[1])},
                {float(p.beta[0]), float(p.beta[1])}};
    return launch_pipeline(job, job.work.tile_count, device, stream);
}

template <class T, int Width>
static gemm_status launch_layout(const gemm_problem &p, const gemm_device *device, void *stream) {
    if constexpr (sizeof(T) == 2) {
        if (!p.a.transposed) {
            return p.b.transposed ? launch_floats<T, Width, true, true>(p, device, stream)
                                  : launch_floats<T, Width, true, false>(p, device, stream);
        }
        if (p.b.transposed) {
            return launch_floats<T, Width, false, true>(p, device, stream);
        }
    }
    return launch_floats<T, Width, false, false>(p, device, stream);
}

template <class T>
static gemm_status launch_width(const gemm_problem &p, int width, const gemm_device *device, void *stream) {
    return width == 256 ? launch_layout<T, 256>(p, device, stream) : launch_layout<T, 128>(p, device, stream);
}

} // namespace gemm_detail

gemm_status launch_warpgroup(const gemm_problem *problem, int width, const gemm_device *device,
                             void *stream) {
    using namespace gemm_detail;
    return problem->type == GEMM_TYPE_F16    ? launch_width<gemm_half>(*problem, width, device, stream)
           : problem->type == GEMM_TYPE_BF16 ? launch_width<gemm_bf16>(*problem, width, device, stream)
                                             : launch_width<float>(*problem, width, device, stream);
}
