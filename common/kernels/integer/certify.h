// The certificate: the lowest level at which each entry is proved to meet its bound. docs/accuracy.md has the
// proof, and its letters: S is the sum of the magnitudes of an entry's terms.
#ifndef CROSSGEMM_KERNELS_INTEGER_CERTIFY_H
#define CROSSGEMM_KERNELS_INTEGER_CERTIFY_H

#include "encode.h"
#include "verdict.h"

namespace gemm_detail {

// How many int8 products the certificate needs: none, one for each part's lower bound, or as many again to
// count each part's nonzero terms.
GEMM_DEVICE int certificate_planes(const integer_job &job, const operand_findings &joint, int parts) {
    if (!needs_certificate(job, joint) || judge_samples(job).has_failed) {
        return 0;
    }
    // Counting terms pays only if both operands have zeros, and their fractions of them add up to 3 / 4.
    return job.p.k <= INTEGER_BOUND_K && joint.zeros >= 192 ? 2 * parts : parts;
}

// Decides which of the certificate's products are needed, for which tiles, and encodes the operands for them.
template <class T>
GEMM_KERNEL(integer_threads, 4)
void encode_bounds(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const operand_findings joint = joint_findings(job);
    const int planes = certificate_planes(job, joint, element<T>::parts);
    const bool has_ranges = joint.is_irregular != 0;
    if (planes == 0) {
        return;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.choice->certificate_planes = planes;
        job.choice->has_ranges = has_ranges;
    }
    for (int tile = int(blockIdx.x * integer_threads + threadIdx.x);
         has_ranges && tile < job.tiles_m * job.tiles_n; tile += int(gridDim.x * integer_threads)) {
        const int row = tile % job.tiles_m, col = tile / job.tiles_m;
        const tile_panels panels(job, row, col);
        if (fill_covers(job.p.fill, row, col) && panels.method() == TILE_REBUILT) {
            job.ranges[tile] = panels.range();
        }
    }
    encode_magnitudes<T>(job.operands, has_ranges, planes > element<T>::parts);
}

// For each part of an entry: a lower bound of S in its vectors' units, and perhaps the count of its nonzero
// real products. Neither has the outliers' terms.
template <int Parts>
struct entry_evidence {
    float lower[Parts], terms[Parts];
    bool is_counted;
};

struct term_bounds {
    float least, most;
};

// Bounds the count of nonzero real products in one part of an entry.
template <int Parts>
GEMM_DEVICE term_bounds bound_terms(const vector_scaling &of_a, const vector_scaling &of_b, int part,
                                    const entry_evidence<Parts> &evidence, int k) {
    if (evidence.is_counted) {
        return {evidence.terms[part], evidence.terms[part]};
    }
    uint32_t least = 0, most = 0;
    GEMM_UNROLL
    for (int i = 0; i < Parts; ++i) {
        const int a = of_a.nonzeros[i], b = of_b.nonzeros[i ^ part];
        least += uint32_t(larger(0, a - k + b));
        most += uint32_t(smaller(a, b));
    }
    // No term adds more than most_units squared to the lower bound of S, so that bounds their count too.
    constexpr float inverse_square = (1 - 0x1p-20F) / (most_units<Parts> * most_units<Parts>);
    return {fmaxf(float(least), evidence.lower[part] * inverse_square), float(most)};
}

// Halving a float's bits gives its square root, too large by at most 6.1%.
GEMM_DEVICE float at_most_square_root(float x) {
    return 0.94F * gemm_detail_bits_f32(gemm_detail_f32_bits(x) / 2 + 0x1FC00000U);
}

// These bound the error that rounding x causes in one part of its product with y.
template <int Parts>
GEMM_DEVICE float error_by_norms(const rounding_bound &x, const rounding_bound &y, int part) {
    const float from_real_part = x.error[0] * y.norm[part];
    return Parts == 2 ? from_real_part + x.error[1] * y.norm[1 - part] : from_real_part;
}

template <int Parts>
GEMM_DEVICE float error_from(const rounding_bound &x, const rounding_bound &y, float largest_of_y, int part,
                             float most_terms) {
    return fminf(error_by_norms<Parts>(x, y, part),
                 most_terms * (fmaxf(x.error[0], x.error[Parts - 1]) * largest_of_y));
}

// Whether the error of each part of an entry is within what is allowed. Exchanging the two vectors of a real
// entry changes no rounding here.
template <int Parts>
GEMM_DEVICE bool certified(const vector_scaling &of_a, const vector_scaling &of_b, int level,
                           const float (&most_terms)[Parts], const float (&allowed)[Parts]) {
    const rounding_bound a = of_a.bounds[level], b = of_b.bounds[level];
    bool passes = true;
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        const float error = error_from<Parts>(a, b, of_b.largest, part, most_terms[part]) +
                            error_from<Parts>(b, a, of_a.largest, part, most_terms[part]);
        passes = passes && error <= allowed[part];
    }
    return passes;
}

// The outliers' terms are part of S, and are computed without the integers' error.
template <class T, int Parts>
GEMM_DEVICE void add_outlier_terms(entry_evidence<Parts> &evidence, const integer_job &job, int64_t row,
                                   int64_t col, const vector_scaling &of_a, const vector_scaling &of_b) {
    // Clamping can only lower the bound, and keeps it finite.
    const auto in_units = [](double x, int unit) {
        const double units = power_of_two(-unit)(magnitude(x));
        return units < 0x1p60 ? units : 0x1p60;
    };
    double sums[Parts] = {};
    for_each_outlier_term<T>(job.operands, row, col, of_a.outlier_k, of_b.outlier_k,
                             [&](const auto &a, const auto &b) {
                                 GEMM_UNROLL
                                 for (int i = 0; i < Parts * Parts; ++i) {
                                     sums[i / Parts ^ i % Parts] += in_units(a[i / Parts], of_a.unit) *
                                                                    in_units(b[i % Parts], of_b.unit);
                                 }
                             });
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        evidence.lower[part] += float(sums[part]);
    }
}

// A vector that is not encoded has a scaling of zeros, and passes here: its entries are computed otherwise.
template <class T, int Parts>
GEMM_DEVICE int lowest_level(const integer_job &job, int64_t row, int64_t col, const vector_scaling &of_a,
                             const vector_scaling &of_b, entry_evidence<Parts> evidence,
                             const certificate_rule &rule) {
    const int balanced_level = larger(of_a.balanced_level, of_b.balanced_level);
    float most_terms[Parts], allowed[Parts];
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        const term_bounds terms = bound_terms(of_a, of_b, part, evidence, rule.k);
        most_terms[part] = terms.most;
        allowed[part] = terms.least < float(rule.k)
                            ? rule.tolerance(terms.least, at_most_square_root(terms.least))
                            : rule.dense_tolerance;
    }
    if (balanced_level > 0 && (of_a.outlier_k != no_outlier || of_b.outlier_k != no_outlier)) {
        add_outlier_terms<T>(evidence, job, row, col, of_a, of_b);
    }
    GEMM_UNROLL
    for (int part = 0; part < Parts; ++part) {
        allowed[part] *= evidence.lower[part];
    }
    // A higher level never has a larger error.
    GEMM_UNROLL
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        if (level >= balanced_level || certified(of_a, of_b, level, most_terms, allowed)) {
            return level;
        }
    }
    return INTEGER_LEVELS;
}

// The product of the sums of the parts gives re + im, and that of their differences re - im.
template <int Parts>
GEMM_DEVICE void separate_parts(float (&parts)[Parts], int32_t both, int32_t excess) {
    parts[Parts - 1] = float((uint32_t(both) - uint32_t(excess)) / 2);
    parts[0] = float((uint32_t(both) + uint32_t(excess)) / 2);
}

// A block takes a quarter of a tile at a time, and a thread 16 slots of one row of that.
constexpr int certify_pieces = 4, slots_of_piece = INTEGER_TILE / certify_pieces;

// The scalings are copied to shared memory, since each entry reads two of them a field at a time.
struct certify_memory {
    vector_scaling rows[INTEGER_TILE], slots[slots_of_piece];
    bool slot_is_dense[slots_of_piece];
};

// The usual case needs no counts of terms: neither vector has a zero or an outlier.
template <int Parts>
GEMM_DEVICE bool is_dense(const vector_scaling &of, int k) {
    return of.nonzeros[0] == k && of.nonzeros[Parts - 1] == k && of.outlier_k == no_outlier;
}

template <int Parts>
GEMM_DEVICE void fetch_scalings(certify_memory &shared, const integer_job &job, int tile_row, int tile_col,
                                int first_slot) {
    const int thread = int(threadIdx.x), slot = thread - INTEGER_TILE;
    const int64_t row = int64_t{tile_row} * INTEGER_TILE + thread,
                  col = int64_t{tile_col} * INTEGER_TILE + column_of_slot(first_slot + larger(slot, 0));
    if (slot < 0 && row < job.p.m) {
        shared.rows[thread] = job.operands[0].scalings[row];
    } else if (slot >= 0 && slot < slots_of_piece && col < job.p.n) {
        const vector_scaling scaling = job.operands[1].scalings[col];
        shared.slots[slot] = scaling;
        shared.slot_is_dense[slot] = is_dense<Parts>(scaling, int(job.p.k));
    }
}

// Does what lowest_level does, for two dense vectors.
template <int Parts>
GEMM_DEVICE int lowest_level_of_dense(const vector_scaling &of_a, const vector_scaling &of_b,
                                      const float (&lower)[Parts], float tolerance) {
    const int balanced_level = larger(of_a.balanced_level, of_b.balanced_level);
    int level = 0;
    GEMM_NO_UNROLL
    for (; level < balanced_level; ++level) {
        const rounding_bound a = of_a.bounds[level], b = of_b.bounds[level];
        bool passes = true;
        GEMM_UNROLL
        for (int part = 0; part < Parts; ++part) {
            const float from_a = error_by_norms<Parts>(a, b, part),
                        from_b = error_by_norms<Parts>(b, a, part);
            // A plain sum might be fused with one of the products, and a real entry's mirror image with the
            // other.
            const float error = Parts == 2 ? from_a + from_b : fmaxf(from_a, from_b) + fminf(from_a, from_b);
            passes &= error <= tolerance * lower[part];
        }
        if (passes) {
            break;
        }
    }
    return level;
}

// Certifies 16 slots of one row of a tile, four at a time.
template <class T>
class row_certifier {
    static constexpr int parts = element<T>::parts;
    using sums_of_slots = packet<int32_t, 4>[2 * parts];
    const integer_job &job;
    const certify_memory &shared;
    const int tile, row_in_tile, planes;
    const int64_t row, first_col;
    const uintptr_t products;

    GEMM_DEVICE void load_sums(sums_of_slots &sums, int first_slot) const {
        GEMM_UNROLL
        for (int plane = 0; plane < 2 * parts; ++plane) {
            sums[plane] = {};
            if (plane < planes) {
                sums[plane] = load_global<packet<int32_t, 4>>(
                    products + uintptr_t(plane) * tile_bytes * sizeof(int32_t) +
                    packet_offset(row_in_tile, first_slot / 4));
            }
        }
    }

    // Gives the entries' lowest levels, one in each byte.
    GEMM_DEVICE uint32_t levels_of(const sums_of_slots &sums, int first_slot, int first_filled,
                                   int end_filled) const {
        const certificate_rule &rule = job.operands.rules.certificate;
        const vector_scaling &of_a = shared.rows[row_in_tile];
        const bool row_is_dense = is_dense<parts>(of_a, rule.k);
        uint32_t levels = 0;
        GEMM_UNROLL
        for (int i = 0; i < 4; ++i) {
            const int col = column_of_slot(first_slot) + column_of_slot(i);
            if (first_filled <= col && col < end_filled) {
                const int slot = first_slot % slots_of_piece + i;
                entry_evidence<parts> evidence;
                separate_parts(evidence.lower, sums[0].item[i], sums[parts - 1].item[i]);
                if (row_is_dense && shared.slot_is_dense[slot]) {
                    levels |= uint32_t(lowest_level_of_dense(of_a, shared.slots[slot], evidence.lower,
                                                             rule.dense_tolerance))
                              << 8 * i;
                } else {
                    separate_parts(evidence.terms, sums[parts].item[i], sums[2 * parts - 1].item[i]);
                    evidence.is_counted = planes > parts;
                    levels |= uint32_t(lowest_level<T>(job, row, first_col + col, of_a, shared.slots[slot],
                                                       evidence, rule))
                              << 8 * i;
                }
            }
        }
        return levels;
    }

  public:
    GEMM_DEVICE row_certifier(const integer_job &given, const certify_memory &memory, int tile_row,
                              int tile_col, int planes_of_tile)
        : job(given), shared(memory), tile(tile_col * job.tiles_m + tile_row),
          row_in_tile(int(threadIdx.x % INTEGER_TILE)), planes(planes_of_tile),
          row(int64_t{tile_row} * INTEGER_TILE + row_in_tile), first_col(int64_t{tile_col} * INTEGER_TILE),
          products(job.products.address<true>(blockIdx.y, tile_row, tile_col, 0)) {}

    // Brings the sums into L2 while the block fetches its scalings.
    GEMM_DEVICE void prefetch(int first_slot) const {
        GEMM_UNROLL
        for (int i = 0; i < 4 * parts; ++i) {
            if (i / 4 < planes && row < job.p.m) {
                prefetch_global(products + uintptr_t(i / 4) * tile_bytes * sizeof(int32_t) +
                                packet_offset(row_in_tile, first_slot / 4 + i % 4));
            }
        }
    }

    // Stores the levels, and counts the entries that fail at each level.
    GEMM_DEVICE void certify(int first_slot, uint32_t (&failures)[INTEGER_LEVELS / 2]) const {
        const row_range cols = filled_rows(transposed_fill(job.p.fill), job.p.n, row);
        const int first_filled = at_most(cols.first - first_col, INTEGER_TILE),
                  end_filled = at_most(cols.end - first_col, INTEGER_TILE);
        uint32_t counts[INTEGER_LEVELS] = {}; // Each byte counts for one slot in four.
        GEMM_NO_UNROLL
        for (int slot = first_slot; slot < first_slot + 16 && row < job.p.m; slot += 4) {
            sums_of_slots sums;
            load_sums(sums, slot);
            const uint32_t levels = levels_of(sums, slot, first_filled, end_filled);
            entry_levels_at(job, tile, row_in_tile, slot) = levels;
            GEMM_UNROLL
            for (int level = 0; level < INTEGER_LEVELS; ++level) {
                counts[level] += failing_bytes(levels, level) >> 7;
            }
        }
        GEMM_UNROLL
        for (int level = 0; level < INTEGER_LEVELS; ++level) {
            failures[level / 2] += uint32_t(dot4(counts[level], 0x01010101U, 0)) << level % 2 * 16;
        }
    }
};

template <class T>
GEMM_KERNEL(integer_threads, 3)
void certify_tiles(const GEMM_GRID_CONSTANT integer_job job) {
    certify_memory &shared = *static_cast<certify_memory *>(dynamic_shared());
    await_earlier_kernels();
    const int planes = job.choice->certificate_planes;
    const uint32_t tiles = planes == 0 ? 0 : uint32_t(job.tiles_m * job.tiles_n);
    for (uint32_t item = blockIdx.x; item < tiles * certify_pieces; item += gridDim.x) {
        const int tile = int(item / certify_pieces), tile_row = tile % job.tiles_m,
                  tile_col = tile / job.tiles_m;
        const k_range range = job.choice->has_ranges != 0 ? job.ranges[tile] : k_range{0, 1};
        if (!fill_covers(job.p.fill, tile_row, tile_col) || range_length(range) == 0) {
            continue;
        }
        // The certificate's products stop at INTEGER_BOUND_K, so a tile that starts later has none.
        const int planes_of_tile = range.first < INTEGER_BOUND_K ? planes : 0;
        const int first_of_piece = int(item % certify_pieces * slots_of_piece),
                  first_slot = first_of_piece + int(threadIdx.x / INTEGER_TILE * 16);
        const row_certifier<T> own_row(job, shared, tile_row, tile_col, planes_of_tile);
        own_row.prefetch(first_slot);
        fetch_scalings<element<T>::parts>(shared, job, tile_row, tile_col, first_of_piece);
        barrier();
        uint32_t failures[INTEGER_LEVELS / 2] = {};
        own_row.certify(first_slot, failures);
        GEMM_UNROLL
        for (int word = 0; word < INTEGER_LEVELS / 2; ++word) {
            add_warp_sum(job.statuses[tile].failures[word], failures[word]);
        }
        barrier();
    }
}

} // namespace gemm_detail

#endif
