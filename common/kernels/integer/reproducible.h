// The kernels that only GEMM_MATH_REPRODUCIBLE uses: a survey and scales that no order of summation can
// change, and the entries that have no integer product. docs/accuracy.md specifies every step.
#ifndef CROSSGEMM_KERNELS_INTEGER_REPRODUCIBLE_H
#define CROSSGEMM_KERNELS_INTEGER_REPRODUCIBLE_H

#include "core/fixed_point.h"
#include "result.h"
#include "scale.h"

namespace gemm_detail {

struct largest_number {
    static constexpr int offset = 0;
    double magnitude;
};

// `squares` is U of the specification, and 2^unit the unit in which it counts magnitudes.
struct norm_bound {
    static constexpr int offset = int(sizeof(largest_number));
    uint64_t squares;
    int32_t unit;
};

template <class T>
GEMM_KERNEL(integer_threads, 3)
void find_largest(const GEMM_GRID_CONSTANT integer_job job) {
    using reader = vector_reader<T>;
    await_earlier_kernels();
    clear_product(job);
    clear_findings(job.operands, true);
    summarise_segments<T, largest_number>(
        job.operands, [](const reader &) { return largest_number{0}; },
        [](largest_number &largest, const reader &, const auto &values, int64_t) {
            GEMM_UNROLL
            for (int i = 0; i < reader::per_thread * reader::parts; ++i) {
                largest.magnitude = larger_magnitude(largest.magnitude,
                                                     magnitude(values[i / reader::parts][i % reader::parts]));
            }
        },
        [](largest_number &into, const largest_number &other) {
            into.magnitude = larger_magnitude(into.magnitude, other.magnitude);
        });
}

GEMM_DEVICE double largest_of(const encoded_operand &x, int segments, int64_t vector) {
    double largest = 0;
    for (int segment = 0; segment < segments; ++segment) {
        largest = larger_magnitude(largest, summary_of<largest_number>(x, segment, vector).magnitude);
    }
    return largest;
}

template <class T>
GEMM_KERNEL(integer_threads, element<T>::parts == 2 ? 3 : 4)
void bound_norms(const GEMM_GRID_CONSTANT operand_set set) {
    using reader = vector_reader<T>;
    await_earlier_kernels();
    summarise_segments<T, norm_bound>(
        set,
        [&](const reader &from) {
            const double largest =
                from.present ? largest_of(from.operand, set.rules.segments, from.vector) : 0;
            const int binade =
                largest < 0x1p-1000 ? exponent_of(largest * 0x1p64) - 64 : exponent_of(largest);
            return norm_bound{0, binade - NORM_BOUND_BITS};
        },
        [](norm_bound &bound, const reader &, const auto &values, int64_t) {
            const power_of_two in_units(-bound.unit);
            GEMM_UNROLL
            for (int i = 0; i < reader::per_thread * reader::parts; ++i) {
                const double x = magnitude(values[i / reader::parts][i % reader::parts]);
                const uint32_t units = x == 0 || !is_finite(x) ? 0 : uint32_t(in_units(x)) + 1;
                bound.squares += uint64_t{units} * units;
            }
        },
        [](norm_bound &into, const norm_bound &other) { into.squares += other.squares; });
}

template <class T>
GEMM_KERNEL(panel_threads, 1)
void scale_reproducibly(const GEMM_GRID_CONSTANT operand_set set) {
    await_earlier_kernels();
    store_scalings(set, [&](const encoded_operand &x, int64_t vector) {
        norm_bound bound = summary_of<norm_bound>(x, 0, vector);
        for (int segment = 1; segment < set.rules.segments; ++segment) {
            bound.squares += summary_of<norm_bound>(x, segment, vector).squares;
        }
        const double largest = largest_of(x, set.rules.segments, vector);
        vector_scaling scaling = zero_scaling(is_finite(largest) ? VECTOR_ENCODED : VECTOR_NONFINITE);
        scaling.exponents[0] = set.rules.reproducible_bits - bound.unit - ceil_log4(bound.squares);
        return dense_vector(set.rules, scaling);
    });
}

// Any order of adding infinities and NaNs gives the same result.
template <class T>
GEMM_DEVICE void write_non_finite_entry(const integer_job &job, int64_t row, int64_t col) {
    constexpr int parts = element<T>::parts;
    const vector_view<T> of_a(job.operands[0], row), of_b(job.operands[1], col);
    double sum[parts] = {};
    GEMM_NO_UNROLL
    for (int l = 0; l < job.p.k && (sum[0] == sum[0] || sum[parts - 1] == sum[parts - 1]); ++l) {
        double a[parts], b[parts];
        of_a.read_entry(a, l);
        of_b.read_entry(b, l);
        GEMM_UNROLL
        for (int i = 0; i < parts * parts; ++i) {
            const double x = a[i / parts], y = b[i % parts];
            sum[i / parts ^ i % parts] += is_finite(x) && is_finite(y) ? 0 : i == 3 ? -(x * y) : x * y;
        }
    }
    entry_writer<T>(job).write(row, col, sum);
}

template <class T>
GEMM_KERNEL(integer_threads, 1)
void write_non_finite(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    for (int tile = int(blockIdx.x); tile < job.tiles_m * job.tiles_n; tile += int(gridDim.x)) {
        const int tile_row = tile % job.tiles_m, tile_col = tile / job.tiles_m;
        const int entries =
            tile_panels(job, tile_row, tile_col).has_nonfinite() ? INTEGER_TILE * INTEGER_TILE : 0;
        for (int entry = int(threadIdx.x); entry < entries; entry += integer_threads) {
            const int64_t row = int64_t{tile_row} * INTEGER_TILE + entry % INTEGER_TILE,
                          col = int64_t{tile_col} * INTEGER_TILE + entry / INTEGER_TILE;
            if (row < job.p.m && col < job.p.n && fill_covers(job.p.fill, row, col) &&
                (job.operands[0].scalings[row].kind == VECTOR_NONFINITE ||
                 job.operands[1].scalings[col].kind == VECTOR_NONFINITE)) {
                write_non_finite_entry<T>(job, row, col);
            }
        }
    }
}

// With k = 0 only beta C is left, and it must be rounded as any other entry is. This takes a whole batch.
template <class T>
GEMM_KERNEL(integer_threads, 1)
void write_empty_sums(const GEMM_GRID_CONSTANT integer_job job) {
    const gemm_problem &p = job.p;
    await_earlier_kernels();
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        publish_outcome(job, 0);
    }
    const double nothing[element<T>::parts] = {};
    for (int64_t entry = int64_t{blockIdx.x} * integer_threads + threadIdx.x; entry < p.m * p.n * p.batch;
         entry += int64_t{gridDim.x} * integer_threads) {
        const int64_t row = entry % p.m, col = entry / p.m % p.n;
        if (fill_covers(p.fill, row, col)) {
            entry_writer<T>(job, entry / p.m / p.n).write(row, col, nothing);
        }
    }
}

} // namespace gemm_detail

#endif
