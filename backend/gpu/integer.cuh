// The certified integer path for one type, KERNEL_TYPE: its kernels in order, for each chunk of C.
// Every decision is taken on the device, so nothing here waits, and all of it can be captured.
#include "core/subproblem.h"
#include "kernels/integer/certify.h"
#include "kernels/integer/encode.h"
#include "kernels/integer/rebuild.h"
#include "kernels/integer/survey.h"
#include "launch.h"

#include <cmath>

namespace gemm_detail {
namespace {

using T = element_of<KERNEL_TYPE>;
using reader = vector_reader<T>;
constexpr int parts = element<T>::parts;
constexpr moduli_tables tables = make_tables(parts == 2, least_moduli(KERNEL_TYPE));
__constant__ moduli_tables device_tables = tables;

GEMM_KERNEL(integer_threads, 3) void encode_residues(const GEMM_GRID_CONSTANT integer_job job) {
    encode_residues_with<T>(job, device_tables);
}

GEMM_KERNEL(integer_threads, 2) void rebuild_entries(const GEMM_GRID_CONSTANT integer_job job) {
    rebuild_with<T>(job, device_tables);
}

integer_job make_job(const gemm_problem &p, const integer_layout &layout, char *workspace,
                     const outcome_receipt &receipt) {
    integer_job job = {};
    job.p = p;
    job.at = {{workspace + layout.factors[0], workspace + layout.factors[1]},
              workspace + layout.products,
              reinterpret_cast<integer_choice *>(workspace + layout.choice),
              int(ceil_div(p.m, INTEGER_TILE)),
              int(ceil_div(p.n, INTEGER_TILE)),
              layout.planes};
    job.surveys = reinterpret_cast<vector_survey *>(workspace + layout.surveys);
    job.scalings = reinterpret_cast<vector_scaling *>(workspace + layout.scalings);
    job.required_levels = reinterpret_cast<uint32_t *>(workspace + layout.required_levels);
    const auto k = double(p.k);
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        // Rounding adds at most sqrt(k / 2) to a norm. The margin keeps products clear of P / 2, where the
        // estimate of a quotient could tip over.
        const double norm = std::sqrt(tables.systems[level].product / 2) * (1 - 0x1p-20) - std::sqrt(k / 2);
        job.squared_norm_limit[level] = norm * norm;
    }
    // The last factor covers the roundings of the certificate's own arithmetic.
    const double roundoff = sizeof(element<T>::scalar) == 8 ? 0x1p-53 : 0x1p-24;
    job.tolerance = float(std::fmin(4 * std::sqrt(k), std::fmax(k - 2, 0)) * roundoff * (1 - 0x1p-19));
    const auto tiles = float(filled_count(p.fill, job.at.tiles_m, job.at.tiles_n));
    // A modulus is never free, so that the device takes no more of them than the certificate needs.
    job.modulus_cost = std::fmax(1.0F / 64, layout.modulus_share * tiles);
    job.native_wave = layout.native_wave;
    job.least_moduli = least_moduli(KERNEL_TYPE);
    job.least_level = layout.least_level;
    job.skips_certificate = layout.skips_certificate;
    job.receipt = receipt;
    return job;
}

// Kernels that may find nothing to do get a grid that ends quickly.
int64_t modest_grid(int64_t blocks, const gemm_device *device) {
    return min64(blocks, int64_t{device->compute_units} * 96);
}

// Encodes and multiplies the first `k` terms, as many at a time as the workspace holds.
gemm_status multiply_planes(integer_job job, bool bounds, int64_t k, int64_t part_k,
                            const gemm_device *device, void *stream) {
    plane_job planes = {job.at, job.p.m, job.p.n, job.p.fill, 0, parts, false, {}};
    memcpy(planes.moduli, tables.moduli, sizeof planes.moduli);
    for (job.first_k = 0; job.first_k < k; job.first_k = job.end_k) {
        job.end_k = min64(k, job.first_k + part_k);
        job.steps = planes.steps = int(ceil_div(job.end_k - job.first_k, INTEGER_TILE));
        planes.adds = job.first_k > 0;
        TRY(launch(bounds ? encode_bounds<T> : encode_residues,
                   modest_grid(reader::groups(job.p) * job.steps, device), integer_threads, 0, stream, job));
        TRY(launch_plane_products(planes, bounds, device, stream));
    }
    return GEMM_SUCCESS;
}

gemm_status run_chunk(integer_job job, const gemm_plan &plan, void *stream) {
    const gemm_problem &p = job.p;
    const gemm_device *device = plan.device;
    const int64_t tiles = int64_t{job.at.tiles_m} * job.at.tiles_n, all_steps = ceil_div(p.k, INTEGER_TILE);
    job.survey_steps = ceil_div(all_steps, plan.integer.segments);
    job.segments = int(ceil_div(all_steps, job.survey_steps));
    TRY(launch(survey_vectors<T>, reader::groups(p) * job.segments, integer_threads, survey_shared_bytes,
               stream, job));
    TRY(launch(scale_vectors<T>, ceil_div(p.m + p.n, scaling_threads), scaling_threads, 0, stream, job));

    // The bound has few planes, so the same workspace holds several times as much of k.
    const int64_t bound_part_k =
        ceil_div(plan.integer.k, INTEGER_TILE) * INTEGER_TILE * (plan.integer.planes / parts);
    TRY(multiply_planes(job, true, min64(p.k, INTEGER_BOUND_K), bound_part_k, device, stream));
    TRY(launch(certify_tiles<T>, tiles * certify_pieces, integer_threads, 0, stream, job));
    TRY(launch(choose_moduli<T>, 1, integer_threads, choose_shared_bytes, stream, job));

    TRY(multiply_planes(job, false, p.k, plan.integer.k, device, stream));
    TRY(launch(rebuild_entries, modest_grid(tiles * rebuild_pieces, device), integer_threads, 0, stream,
               job));
    gemm_problem rest = p;
    rest.only = &job.at.choice->native;
    return launch_tiled(&rest, plan.tiling, device, stream);
}

} // namespace

template <gemm_type Type>
gemm_status launch_integer_as(const gemm_problem &whole, const gemm_plan &plan, void *workspace, void *stream,
                              outcome_receipt &receipt) {
    const integer_layout &layout = plan.integer;
    // The native kernel is the only one whose first launch comes after a write to C.
    gemm_problem empty = whole;
    empty.batch = 0;
    TRY(launch_tiled(&empty, plan.tiling, plan.device, stream));
    for (int64_t index = 0; index < whole.batch; ++index) {
        for (int64_t col = 0; col < whole.n; col += layout.n) {
            for (int64_t row = 0; row < whole.m; row += layout.m) {
                if (fill_covers(whole.fill, row, col)) {
                    const gemm_problem chunk =
                        subproblem(&whole, {row, col, 0, index}, {layout.m, layout.n, whole.k, 1});
                    ++receipt.chunks;
                    TRY(run_chunk(make_job(chunk, layout, static_cast<char *>(workspace), receipt), plan,
                                  stream));
                }
            }
        }
    }
    return GEMM_SUCCESS;
}

template gemm_status launch_integer_as<KERNEL_TYPE>(const gemm_problem &, const gemm_plan &, void *, void *,
                                                    outcome_receipt &);

} // namespace gemm_detail
