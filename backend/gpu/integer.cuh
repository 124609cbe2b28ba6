// The integer path for one type, KERNEL_TYPE: its kernels in order, for each chunk of C.
// Every decision is taken on the device, so nothing here waits, and all of it can be captured.
#include "core/subproblem.h"
#include "kernels/integer/choose.h"
#include "kernels/integer/encode.h"
#include "kernels/integer/few_terms.h"
#include "kernels/integer/probe.h"
#include "kernels/integer/rebuild.h"
#include "kernels/integer/repair.h"
#include "kernels/integer/reproducible.h"
#include "launch.h"

namespace gemm_detail {
namespace {

using T = element_of<KERNEL_TYPE>;
using reader = vector_reader<T>;
constexpr int parts = element<T>::parts;
constexpr int most_moduli = least_moduli(KERNEL_TYPE) + INTEGER_LEVELS - 1;
constexpr moduli_tables tables = make_tables(parts == 2, most_moduli);
static_assert(reciprocals_suffice(tables), "A reduced sum must fit a signed byte.");
static_assert(half_limbs_suffice(tables), "A sum of half limbs must fit an int32.");
__constant__ moduli_tables device_tables = tables;

GEMM_KERNEL(integer_threads, KERNEL_TYPE == GEMM_TYPE_COMPLEX_F32 ? 2 : 3)
void survey_vectors(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    const probe_verdict verdict = job.probes ? judge_samples(job) : probe_verdict{false, true};
    if (blockIdx.x == 0) {
        clear_findings(job, verdict.has_failed, verdict.is_worth_survey);
    }
    if (verdict.is_worth_survey) {
        survey_segments<T>(job);
    }
}

GEMM_KERNEL(integer_threads, KERNEL_TYPE == GEMM_TYPE_COMPLEX_F32 ? 3 : 4)
void measure_norms(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    if (blockIdx.x == 0) {
        clear_findings(job, false, true);
    }
    survey_norms<T>(job);
}

GEMM_KERNEL(integer_threads, 3) void encode_residues(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    encode_residues_with<T>(job, device_tables);
}

GEMM_KERNEL(integer_threads, 2) void rebuild_entries(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    rebuild_with<T, most_moduli>(job, device_tables);
}

// These two have nothing to do for dense data, and share a launch so that it pays for only one.
GEMM_KERNEL(integer_threads, 4) void repair_and_list(const GEMM_GRID_CONSTANT integer_job job) {
    await_earlier_kernels();
    repair_entries<T>(job);
    prepare_few_terms<T>(job);
}

certificate_rule rule_for(int64_t k) {
    const double roundoff = sizeof(element<T>::scalar) == 8 ? 0x1p-53 : 0x1p-24;
    certificate_rule rule = {int32_t(k), float(roundoff * (1 - 0x1p-19)), 0};
    rule.dense_tolerance = rule.tolerance(float(k), sqrtf(float(k)));
    return rule;
}

void place_chunk(integer_job &job, const gemm_problem &chunk) {
    job.p = chunk;
    job.at.members = int(chunk.batch);
    job.at.tiles_m = int(ceil_div(job.p.m, INTEGER_TILE));
    job.at.tiles_n = int(ceil_div(job.p.n, INTEGER_TILE));
}

// In a chunk on the diagonal of a Gram product, B's vectors are A's.
void share_planes(integer_job &job, const integer_layout &layout, bool is_on_diagonal) {
    const bool shares = layout.shares_planes && is_on_diagonal;
    job.first_col_vector = shares ? 0 : job.p.m;
    job.first_col_panel = shares ? 0 : job.at.tiles_m;
    job.at.is_hermitian = shares && job.p.a.conjugated != job.p.b.conjugated;
    job.mirrors = shares && layout.mirrors;
    job.p.fill = job.mirrors ? GEMM_LOWER : job.p.fill;
}

// Fills in what all chunks have in common.
integer_job make_job(int64_t k, const gemm_plan &plan, char *workspace) {
    const integer_layout &layout = plan.integer;
    integer_job job = {};
    job.at.factors[0] = workspace + layout.factors[0];
    job.at.choice = {workspace + layout.choice, layout.member_bytes};
    job.findings = {workspace + layout.findings, layout.member_bytes};
    job.native_tiles = {workspace + layout.native_tiles, layout.member_bytes};
    job.native_lists = reinterpret_cast<tile_list *>(workspace + layout.lists);
    job.surveys = {workspace + layout.surveys, layout.member_bytes};
    job.scalings = {workspace + layout.scalings, layout.member_bytes};
    job.panels = {workspace + layout.panels, layout.member_bytes};
    job.at.ranges = {workspace + layout.ranges, layout.member_bytes};
    job.verdicts = {workspace + layout.verdicts, layout.member_bytes};
    job.entry_levels = {workspace + layout.entry_levels, layout.member_bytes};
    job.survey_steps = ceil_div(ceil_div(k, INTEGER_TILE), layout.segments);
    job.segments = int(ceil_div(ceil_div(k, INTEGER_TILE), job.survey_steps));
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const double norm = largest_norm(tables.systems[layout.least_moduli + level - 1].product, k);
        job.squared_norm_limit[level] = norm * norm;
    }
    job.rule = rule_for(k);
    job.sample_rule = rule_for(min64(k, probe_most_k));
    job.prices = layout.prices;
    job.plane_bytes_of_vector = layout.bytes_of_vector;
    job.unsigned_residues = layout.unsigned_residues;
    job.spares_f64 = layout.spares_f64;
    job.least_moduli = layout.least_moduli;
    job.least_level = layout.least_level;
    job.reproducible_bits = plan.reproducible_bits;
    job.certifies = layout.certifies;
    job.probes = layout.certifies && !layout.prices.avoids_native;
    return job;
}

class chunk_launcher {
    integer_job &job;
    const gemm_plan &plan;
    void *stream;

    int64_t tiles() const { return int64_t{job.at.tiles_m} * job.at.tiles_n; }

    // Most of these kernels may find nothing to do, so they get a grid that ends quickly.
    static constexpr int few_blocks = 24, many_blocks = 96;

    gemm_status start(void (*kernel)(integer_job), int64_t blocks, int threads = integer_threads,
                      int shared_bytes = 0, int per_unit = few_blocks) const {
        const int members = larger(job.at.members, 1);
        return launch(kernel,
                      min64(blocks, ceil_div(int64_t{plan.device->compute_units} * per_unit, members)),
                      threads, shared_bytes, stream, job, plan.device->has_dependent_launch, members);
    }

    gemm_status start_pass(void (*kernel)(integer_job)) const {
        return start(kernel, reader::groups(job) * job.segments, integer_threads, survey_shared_bytes);
    }

    gemm_status start_scaling(void (*kernel)(integer_job)) const {
        return start(kernel, panel_count(job), panel_threads, panel_shared_bytes);
    }

    bool has_strips() const { return plan.integer.strip < plan.integer.n; }

    // Says where in the workspace B's planes and the products lie, and how many planes a tile has room for.
    void place_planes(int64_t of_b, int64_t products, int planes) const {
        char *const workspace = job.at.factors[0] - plan.integer.factors[0];
        job.at.factors[1] = shares_planes(job) ? job.at.factors[0] : workspace + of_b;
        job.at.products = workspace + products;
        job.at.planes = planes;
    }

    // Turns to the columns from `first` on, and gives their int8 products as a job of their own. A is encoded
    // along with the first strip.
    plane_job take_strip(int64_t first, int64_t width) const {
        const int64_t cols = min64(width, job.p.n - first), first_panel = first / INTEGER_TILE;
        const int64_t groups_before = reader::groups(job.p.m) + reader::groups(first);
        job.at.panels_of_b = int(ceil_div(cols, INTEGER_TILE));
        job.first_group = uint32_t(first == 0 ? 0 : groups_before);
        job.end_group = uint32_t(min64(groups_before + reader::groups(cols), reader::groups(job)));
        job.first_tile = uint32_t(first_panel * job.at.tiles_m);
        job.end_tile = job.first_tile + uint32_t(job.at.panels_of_b * job.at.tiles_m);
        plane_job strip = {job.at, job.p.m, cols, job.p.fill, 0, 0, parts, {}};
        memcpy(strip.moduli, tables.moduli, sizeof strip.moduli);
        strip.at.tiles_n = job.at.panels_of_b;
        strip.at.ranges.first += job.first_tile * sizeof(k_range);
        // The other kernels number panels and tiles through the whole chunk.
        job.at.factors[1] -= first_panel * ceil_div(job.p.k, INTEGER_TILE) * tile_bytes;
        job.at.products -= int64_t{job.first_tile} * job.at.planes * tile_bytes;
        return strip;
    }

    // Encodes and multiplies the first `k` terms, as many at a time as the workspace holds.
    gemm_status multiply_planes(plane_job strip, bool bounds, int64_t k, int64_t part_k) const {
        job.at.factor_planes = strip.at.factor_planes = bounds ? 2 * parts : job.at.planes;
        for (job.first_k = 0; job.first_k < k; job.first_k = job.end_k) {
            job.end_k = min64(k, job.first_k + part_k);
            job.steps = strip.steps = int(ceil_div(job.end_k - job.first_k, INTEGER_TILE));
            strip.first_step = int(job.first_k / INTEGER_TILE);
            TRY(start(bounds ? encode_bounds<T> : encode_residues,
                      int64_t{job.end_group - job.first_group} * job.steps, integer_threads, 0,
                      bounds ? few_blocks : many_blocks));
            TRY(launch_plane_products(strip, bounds, plan.device, stream));
        }
        return GEMM_SUCCESS;
    }

    gemm_status certify() const {
        const integer_layout &layout = plan.integer;
        if (has_strips()) {
            place_planes(layout.bounds_of_b, layout.bound_products, certificate_tile_planes(parts));
        } else {
            place_planes(layout.factors[1], layout.products, layout.planes);
        }
        // The certificate has few planes, so the same workspace holds several times as much of k.
        const int64_t part_k = round_up64(layout.k, INTEGER_TILE) * (layout.planes / (2 * parts));
        TRY(multiply_planes(take_strip(0, job.p.n), true, min64(job.p.k, INTEGER_BOUND_K), part_k));
        return start(certify_tiles<T>, tiles() * certify_pieces, integer_threads, sizeof(certify_memory));
    }

    gemm_status rebuild() const {
        // Longer runs share the cost of finding their place, as long as enough of them are left to even out.
        const int64_t units = int64_t{job.end_tile - job.first_tile} * 2 * units_of_row;
        job.rebuilt_units = units_of_row;
        while (job.rebuilt_units > 1 && units * job.at.members < int64_t{plan.device->compute_units} *
                                                                     few_blocks / 2 * job.rebuilt_units) {
            job.rebuilt_units /= 2;
        }
        return start(rebuild_entries, units / job.rebuilt_units, integer_threads, 0, many_blocks);
    }

    gemm_status multiply() const {
        const integer_layout &layout = plan.integer;
        for (int64_t first = 0; first < job.p.n; first += layout.strip) {
            place_planes(layout.factors[1], layout.products, layout.planes);
            TRY(multiply_planes(take_strip(first, layout.strip), false, job.p.k, layout.k));
            TRY(rebuild());
        }
        place_planes(has_strips() ? layout.lists_of_b : layout.factors[1], layout.products, layout.planes);
        return GEMM_SUCCESS;
    }

    // The factors' planes are no longer needed, and make room for the sums of a split k.
    gemm_status launch_native(int64_t batch) const {
        gemm_problem rest = job.p;
        rest.only = job.native_lists;
        rest.fill = fill_of_c(job);
        rest.batch = batch;
        return launch_floating_point(&rest, &plan, job.at.factors[0], stream);
    }

  public:
    chunk_launcher(integer_job &given_job, const gemm_plan &given_plan, void *given_stream)
        : job(given_job), plan(given_plan), stream(given_stream) {}

    // Loads the kernels whose first launch comes after a write to C.
    gemm_status load_last_kernels() const {
        if (job.reproducible_bits > 0) {
            return start(write_non_finite<T>, 0);
        }
        TRY(start(repair_and_list, 0));
        TRY(start(sum_few_terms<T>, 0));
        return launch_native(0);
    }

    gemm_status run() const {
        if (job.probes) {
            TRY(launch(probe_entries<T>, probe_samples, probe_threads, int(sizeof(probe_memory)), stream, job,
                       plan.device->has_dependent_launch));
        }
        TRY(start_pass(job.certifies ? survey_vectors : measure_norms));
        TRY(start_scaling(job.certifies ? scale_vectors<T> : scale_by_norms<T>));
        if (job.certifies) {
            TRY(certify());
        }
        TRY(start(choose_moduli<T>, 1, integer_threads, sizeof(choice_memory)));
        TRY(multiply());
        TRY(start(repair_and_list, tiles() * repair_pieces + reader::groups(job), integer_threads,
                  larger(sizeof(repair_memory), sizeof(list_memory)), 4));
        TRY(start(sum_few_terms<T>, tiles() * patches_of_tile<T>, integer_threads, sizeof(patch_memory<T>),
                  3));
        return launch_native(job.p.batch);
    }

    gemm_status run_reproducibly() const {
        TRY(start_pass(find_largest<T>));
        TRY(start_pass(bound_norms<T>));
        TRY(start_scaling(scale_reproducibly<T>));
        TRY(multiply());
        return start(write_non_finite<T>, tiles());
    }

    gemm_status run_without_terms() const {
        return start(write_empty_sums<T>, ceil_div(job.p.m * job.p.n * job.p.batch, integer_threads));
    }
};

} // namespace

template <gemm_type Type>
gemm_status launch_integer_as(const gemm_problem &whole, const gemm_plan &plan, void *workspace, void *stream,
                              outcome_receipt &receipt) {
    const integer_layout &layout = plan.integer;
    integer_job job = whole.k > 0 ? make_job(whole.k, plan, static_cast<char *>(workspace)) : integer_job{};
    const chunk_launcher launcher(job, plan, stream);
    job.p = whole;
    if (whole.k == 0) {
        ++receipt.chunks;
        job.receipt = receipt;
        return launcher.run_without_terms();
    }
    TRY(launcher.load_last_kernels());
    for (int64_t index = 0; index < whole.batch; index += layout.members) {
        for (int64_t col = 0; col < whole.n; col += layout.n) {
            for (int64_t row = 0; row < whole.m; row += layout.m) {
                if (fill_covers(whole.fill, row, col)) {
                    place_chunk(job, subproblem(&whole, {row, col, 0, index},
                                                {layout.m, layout.n, whole.k, layout.members}));
                    share_planes(job, layout, row == col);
                    ++receipt.chunks;
                    job.receipt = receipt;
                    TRY(plan.reproducible_bits > 0 ? launcher.run_reproducibly() : launcher.run());
                }
            }
        }
    }
    return GEMM_SUCCESS;
}

template gemm_status launch_integer_as<KERNEL_TYPE>(const gemm_problem &, const gemm_plan &, void *, void *,
                                                    outcome_receipt &);

} // namespace gemm_detail
