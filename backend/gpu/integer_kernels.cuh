// The integer path's tables for one type, KERNEL_TYPE, and the kernels that join several steps or need them.
#ifndef CROSSGEMM_INTEGER_KERNELS_CUH
#define CROSSGEMM_INTEGER_KERNELS_CUH

#include "kernels/integer/choose.h"
#include "kernels/integer/few_terms.h"
#include "kernels/integer/guess.h"
#include "kernels/integer/prepare.h"
#include "kernels/integer/probe.h"
#include "kernels/integer/rebuild.h"
#include "kernels/integer/repair.h"
#include "kernels/integer/reproducible.h"
#include "launch.h"

namespace gemm_detail {
namespace {

using T = element_of<KERNEL_TYPE>;
constexpr uint32_t group_size = vector_reader<T>::vectors;
constexpr int parts = element<T>::parts;
constexpr int usual_moduli = least_moduli(KERNEL_TYPE), most_moduli = usual_moduli + INTEGER_LEVELS - 1;
constexpr moduli_tables tables = make_tables(parts == 2, most_moduli);
static_assert(reciprocals_suffice(tables), "A reduced sum must fit a signed byte.");
static_assert(half_limbs_suffice(tables), "A sum of half limbs must fit an int32.");
__constant__ moduli_tables device_tables = tables;

constexpr int usual_words = sizeof(element<T>::scalar) / 4;
static_assert(tables.systems[usual_moduli - 1].words <= usual_words);

GEMM_KERNEL(integer_threads, 3) void encode_by_guesses(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    if (trusts_guesses(job)) {
        encode_and_measure<T, usual_words>(job, device_tables);
    }
}

// Data needs either its guesses checked or the probe, so the two share a kernel to save a launch.
GEMM_KERNEL(integer_threads, 1) void check_or_probe(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    if (trusts_guesses(job)) {
        check_guesses<T>(job);
    }
    if (job.probes) {
        take_samples<T>(job, trusts_guesses(job, 0));
    }
}

GEMM_KERNEL(integer_threads, KERNEL_TYPE == GEMM_TYPE_COMPLEX_F32 ? 2 : 3)
void survey_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const bool are_proved = guesses_hold(job);
    // A prepared operand's zeros may be skipped only if the other is known to have no NaN or infinity.
    const bool is_known =
        are_proved || job.is_prepared[0] || job.is_prepared[1] || judge_samples(job).is_worth_survey;
    clear_product(job, are_proved);
    clear_findings(job.operands, is_known, are_proved);
    if (is_known && !are_proved) {
        survey_segments<T>(job.operands);
    }
}

GEMM_KERNEL(integer_threads, KERNEL_TYPE == GEMM_TYPE_COMPLEX_F32 ? 3 : 4)
void measure_norms(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const bool are_proved = guesses_hold(job);
    clear_product(job, are_proved);
    clear_findings(job.operands, true, are_proved);
    if (!are_proved) {
        survey_norms<T>(job.operands);
    }
}

GEMM_KERNEL(panel_threads, 1) void scale_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    if (job.choice->keeps_guesses == 0) {
        job.certifies ? scale_surveyed_vectors<T>(job.operands) : scale_measured_norms(job.operands);
    }
}

GEMM_KERNEL(integer_threads, 3) void encode_residues(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const int count = job.choice->moduli, level = job.choice->level;
    const bool has_ranges = job.choice->has_ranges != 0;
    const unencoded_vectors vectors = {job, job.choice->keeps_guesses != 0};
    if (count > 0 && device_tables.systems[count - 1].words <= usual_words) {
        encode_residues_in<T, usual_words>(job.operands, vectors, device_tables, count, level, has_ranges);
    } else if (count > 0) {
        encode_residues_in<T, usual_words + 1>(job.operands, all_vectors{job.operands}, device_tables, count,
                                               level, has_ranges);
    }
}

GEMM_KERNEL(rebuild_threads, 4) void rebuild_entries(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    rebuild_with<T, usual_moduli, most_moduli>(job, device_tables);
}

// Repairs and index lists have nothing to do for most data, and share a kernel to save a launch.
GEMM_KERNEL(integer_threads, 4) void repair_and_list(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    repair_entries<T>(job);
    if (job.choice->few_term_tiles > 0) {
        make_lists<T>(job);
        GEMM_NO_UNROLL
        for (int side = 0; side < (job.shares_planes ? 1 : 2); ++side) {
            copy_operand<T>(job, side);
        }
    }
}

} // namespace
} // namespace gemm_detail

#endif
