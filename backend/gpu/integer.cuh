// The integer path for one type, KERNEL_TYPE: its kernels in order, for each chunk of C.
// Every decision is taken on the device, so nothing here waits, and all of it can be captured.
#include "core/strips.h"
#include "core/subproblem.h"
#include "integer_kernels.cuh"

namespace gemm_detail {
namespace {

certificate_rule rule_for(int64_t k) {
    const double roundoff = sizeof(element<T>::scalar) == 8 ? 0x1p-53 : 0x1p-24;
    certificate_rule rule = {int32_t(k), float(roundoff * (1 - 0x1p-19)), 0};
    rule.dense_tolerance = rule.tolerance(float(k), sqrtf(float(k)));
    return rule;
}

encoding_rules rules_for(int64_t k, const gemm_plan &plan) {
    const integer_layout &layout = plan.integer;
    const int64_t steps = ceil_div(k, INTEGER_TILE), segment_steps = ceil_div(steps, layout.segments);
    encoding_rules rules = {};
    rules.k = int(k);
    rules.segments = int(ceil_div(steps, segment_steps));
    rules.segment_k = int(segment_steps * INTEGER_TILE);
    rules.few_terms = layout.prices.few_terms;
    rules.short_k = layout.prices.short_k;
    rules.reproducible_bits = plan.reproducible_bits;
    rules.unsigned_residues = layout.unsigned_residues;
    rules.avoids_f64 = layout.avoids_f64;
    rules.certificate = rule_for(k);
    for (int level = 0; level < INTEGER_LEVELS; ++level) {
        const double norm = largest_norm(tables.systems[layout.least_moduli + level - 1].product, k);
        rules.squared_norm_limit[level] = norm * norm;
    }
    return rules;
}

encoded_operand operand_in(char *memory, const operand_layout &at, const gemm_matrix &source, int64_t vectors,
                           bool is_contiguous_along_k) {
    return {source,
            int(vectors),
            is_contiguous_along_k,
            {memory + at.findings, at.member_bytes},
            {memory + at.panels, at.member_bytes},
            {memory + at.surveys, at.member_bytes},
            {memory + at.scalings, at.member_bytes},
            {memory + at.planes, 0, 0, 0, 0, 0},
            0,
            0,
            0,
            false};
}

// Gives the planes of the part of k that starts at step `first`.
operand_planes prepared_planes(const prepared_encoding &encoding, bool bounds, int count, int first,
                               int steps) {
    const integer_layout &layout = encoding.plan.integer;
    const int64_t panels = ceil_div(layout.m, INTEGER_TILE);
    const int64_t start =
        bounds ? encoding.certificate_planes : layout.operand_starts[0] + layout.operands[0].planes;
    return {
        encoding.memory + start + first * panels * count * tile_bytes, count, 0, int(panels), first, steps};
}

int panels_in(int64_t vectors) {
    return int(ceil_div(vectors, INTEGER_TILE));
}

class chunk_launcher {
    const gemm_plan &plan;
    const integer_layout &layout = plan.integer;
    char *const workspace;
    void *const stream;
    const bool has_all_rows, has_all_columns; // These describe each chunk.
    integer_job job = {};
    encoded_operand &a = job.operands.operands[0], &b = job.operands.operands[1];

    int64_t tiles() const { return int64_t{job.tiles_m} * job.tiles_n; }

    encoded_operand operand(int side, const gemm_matrix &source, int64_t vectors,
                            bool is_contiguous_along_k) const {
        if (const prepared_encoding *const prepared = plan.prepared[side]) {
            const integer_layout &own = prepared->plan.integer;
            return operand_in(prepared->memory + own.operand_starts[0], own.operands[0], source, vectors,
                              is_contiguous_along_k);
        }
        return operand_in(workspace + layout.operand_starts[side], layout.operands[side], source, vectors,
                          is_contiguous_along_k);
    }

    // A compute unit gets this many blocks. Most kernels may have nothing to do, and few blocks end sooner.
    static constexpr int fewest_blocks = 12, few_blocks = 24, many_blocks = 96;

    const integer_job &argument_of(void (*)(integer_job)) const { return job; }
    const operand_set &argument_of(void (*)(operand_set)) const { return job.operands; }

    template <class Argument>
    gemm_status start(void (*kernel)(Argument), int64_t blocks, int threads = integer_threads,
                      int shared_bytes = 0, int per_unit = few_blocks) const {
        const int members = int(min64(job.p.batch, larger(layout.members, 1)));
        return launch(
            kernel, min64(blocks, ceil_div(int64_t{plan.device->compute_units} * per_unit, members)), threads,
            shared_bytes, stream, argument_of(kernel), plan.device->has_dependent_launch, members);
    }

    template <class Argument>
    gemm_status start_survey(void (*kernel)(Argument)) const {
        // Even with nothing to survey, one block must clear the product's state.
        const int64_t segments = job.operands.groups(group_size) * job.operands.rules.segments;
        return start(kernel, max64(1, segments), integer_threads, survey_shared_bytes,
                     job.guesses ? fewest_blocks : few_blocks);
    }

    template <class Argument>
    gemm_status start_scaling(void (*kernel)(Argument)) const {
        return start(kernel, job.operands.groups(INTEGER_TILE), panel_threads, panel_shared_bytes);
    }

    gemm_status survey_and_scale() const {
        if (plan.reproducible_bits > 0) {
            TRY(start_survey(find_largest<T>));
            TRY(start_survey(bound_norms<T>));
            return start_scaling(scale_reproducibly<T>);
        }
        TRY(start_survey(job.certifies ? survey_vectors : measure_norms));
        return start_scaling(scale_vectors);
    }

    // Sets how many vectors of each operand the launches serve. B has none of its own if it shares A's.
    void serve(int64_t of_a, int64_t of_b) {
        job.operands.served[0] = uint32_t(of_a);
        job.operands.served[1] = job.shares_planes ? 0 : uint32_t(of_b);
    }

    // Does the same for the steps that a prepared operand has been through already.
    void serve_unprepared(int64_t of_a, int64_t of_b) {
        serve(job.is_prepared[0] ? 0 : of_a, job.is_prepared[1] ? 0 : of_b);
    }

    // Calls `use(count of planes, first step, steps)` for each part of k, which is as long as the planes
    // hold: for the residues, or with `bounds` for the certificate's magnitudes.
    template <class Use>
    gemm_status for_each_part_of_k(bool bounds, Use use) const {
        const int count = bounds ? 2 * parts : layout.planes;
        const int steps = int(ceil_div(bounds ? min64(job.p.k, INTEGER_BOUND_K) : job.p.k, INTEGER_TILE));
        const int held_steps = int(ceil_div(layout.k, INTEGER_TILE)) * (layout.planes / count);
        for (int first = 0; first < steps; first += held_steps) {
            TRY(use(count, first, smaller(held_steps, steps - first)));
        }
        return GEMM_SUCCESS;
    }

    // Gives where the planes of one side lie for this piece of C, and for a part of k.
    operand_planes planes_of(int side, const piece_of_c &piece, bool bounds, int count, int first,
                             int steps) const {
        if (const prepared_encoding *const prepared = plan.prepared[side]) {
            return prepared_planes(*prepared, bounds, count, first, steps);
        }
        const int64_t start = side == 0 || job.shares_planes ? layout.scratch
                              : bounds                       ? layout.certificate_planes_of_b
                                       : layout.operand_starts[1] + layout.operands[1].planes;
        const bool holds_all = side != layout.cut_side || job.shares_planes;
        const int64_t first_vector = holds_all ? 0 : piece.first[side];
        const int64_t vectors = holds_all ? job.operands[side].vectors : piece.extent[side];
        return {workspace + start, count, panels_in(first_vector), panels_in(vectors), first, steps};
    }

    void hold_planes(const piece_of_c &piece, bool bounds, int count, int first, int steps) {
        a.planes = planes_of(0, piece, bounds, count, first, steps);
        b.planes = planes_of(1, piece, bounds, count, first, steps);
    }

    int64_t encoding_blocks() const { return job.operands.groups(group_size) * a.planes.steps; }

    // Takes the int8 products of a piece of C, from the planes that are held.
    gemm_status multiply_planes(const piece_of_c &piece, bool bounds) {
        job.first_tile_row = panels_in(piece.first[0]);
        job.first_tile_col = panels_in(piece.first[1]);
        job.products = {workspace + (bounds ? layout.certificate_products : layout.products),
                        bounds ? certificate_tile_planes(parts) : layout.planes, panels_in(piece.extent[0]),
                        panels_in(piece.extent[1])};
        const int first_tile = job.first_tile_col * job.tiles_m + job.first_tile_row;
        const member_array<k_range> ranges = {job.ranges.first + sizeof(k_range) * size_t(first_tile),
                                              job.ranges.stride};
        plane_job product = {a.planes.from_panel(job.first_tile_row),
                             b.planes.from_panel(job.first_tile_col),
                             job.products,
                             job.choice,
                             ranges,
                             job.tiles_m,
                             piece.extent[0],
                             piece.extent[1],
                             piece.fill,
                             int(job.p.batch),
                             parts,
                             job.is_hermitian,
                             {}};
        memcpy(product.moduli, tables.moduli, sizeof product.moduli);
        return launch_plane_products(product, bounds, plan.device, stream);
    }

    piece_of_c whole_chunk() const { return {{0, 0}, {job.p.m, job.p.n}, job.p.fill}; }

    gemm_status multiply_bounds() {
        return for_each_part_of_k(true, [&](int count, int first, int steps) {
            hold_planes(whole_chunk(), true, count, first, steps);
            // encode_bounds has decisions to take even if it has nothing to encode.
            TRY(start(encode_bounds<T>, max64(1, encoding_blocks()), integer_threads, 0, 4));
            return multiply_planes(whole_chunk(), true);
        });
    }

    gemm_status rebuild_piece() {
        // More packets for a block spread its setup cost, but enough blocks must remain to even the load.
        const int64_t packets =
            int64_t{job.products.tiles_m} * job.products.tiles_n * bands_of_tile * packets_of_row;
        const int64_t enough_blocks = int64_t{plan.device->compute_units} * few_blocks;
        job.rebuilt_packets = packets_of_row;
        while (job.rebuilt_packets > 1 && packets * job.p.batch < enough_blocks * job.rebuilt_packets) {
            job.rebuilt_packets /= 2;
        }
        return start(rebuild_entries, packets / job.rebuilt_packets, rebuild_threads, 0, 2 * many_blocks);
    }

    // Encodes the vectors that are served, and finishes a piece of C.
    gemm_status multiply_piece(const piece_of_c &piece) {
        const auto multiply_part = [&](int count, int first, int steps) {
            hold_planes(piece, false, count, first, steps);
            TRY(start(encode_residues, encoding_blocks(), integer_threads, 0,
                      job.guesses ? fewest_blocks : many_blocks));
            return multiply_planes(piece, false);
        };
        TRY(for_each_part_of_k(false, multiply_part));
        return rebuild_piece();
    }

    // The operand that is kept is encoded with the first strip, and the other a strip at a time.
    gemm_status multiply() {
        const int side = layout.cut_side;
        int64_t unencoded[2] = {job.p.m, job.p.n};
        for (int64_t first = 0; first < job.operands[side].vectors; first += layout.strip) {
            const strip_of_c strip = strip_at(job.p.fill, job.p.m, job.p.n, side, first, layout.strip);
            unencoded[side] = strip.pieces[0].extent[side];
            for (int i = 0; i < strip.count; ++i) {
                serve_unprepared(unencoded[0], unencoded[1]);
                unencoded[0] = unencoded[1] = 0;
                TRY(multiply_piece(strip.pieces[i]));
            }
        }
        serve(job.p.m, job.p.n);
        return GEMM_SUCCESS;
    }

    gemm_status launch_native(int64_t batch) const {
        gemm_problem rest = job.p;
        rest.only = job.native_lists;
        rest.fill = fill_of_c(job);
        rest.batch = batch;
        rest.terms = ALL_TERMS; // The listed tiles have their own ranges.
        return launch_floating_point(&rest, &plan, workspace + layout.scratch, stream);
    }

    void read_stored_triangle(const structured_problem &expansion, problem_extent at) {
        encoded_operand &x = expansion.is_left ? a : b;
        const gemm_matrix &square = *square_of(&expansion);
        x.first_vector = int(expansion.is_left ? at.m : at.n);
        x.source.data =
            static_cast<const T *>(square.data) + x.first_vector * (x.is_contiguous_along_k ? square.ld : 1);
        x.source.ld = square.ld;
        x.unstored_side = expansion.is_lower == x.is_contiguous_along_k ? -1 : 1;
        x.skew_bytes = (x.is_contiguous_along_k ? 1 : -1) * (x.source.ld - 1) * int64_t{sizeof(T)};
        x.is_hermitian = expansion.diagonal == DIAGONAL_REAL;
    }

    // Native tiles and sums of few terms read the product's own arrays. There are none without ranges.
    gemm_status expand_if_needed() const {
        if (job.p.expansion == nullptr) {
            return GEMM_SUCCESS;
        }
        structured_problem step = *job.p.expansion;
        step.only_if = &reinterpret_cast<const integer_choice *>(job.choice.first)->has_ranges;
        return backend_structured(EXPAND_SQUARE, &step, plan.device, stream);
    }

    // Chunks of rows all have the same B, and chunks of columns the same A, which only the first must encode.
    gemm_status guess_and_encode(problem_extent at) {
        const bool reuses_a = at.n > 0 && has_all_rows, reuses_b = at.m > 0 && has_all_columns;
        job.reuses_guesses = reuses_a || reuses_b;
        serve_unprepared(reuses_a ? 0 : job.p.m, reuses_b ? 0 : job.p.n);
        hold_planes(whole_chunk(), false, layout.planes, 0, panels_in(job.p.k));
        TRY(start(guess_scales<T>, min64(job.operands.groups(group_size), guess_blocks), integer_threads,
                  sizeof(sample_memory)));
        return start(encode_by_guesses, encoding_blocks(), integer_threads, 0, many_blocks);
    }

    gemm_status run_certified_or_normwise(problem_extent at) {
        TRY(job.guesses ? guess_and_encode(at) : GEMM_SUCCESS);
        if (job.guesses || job.probes) {
            TRY(start(check_or_probe,
                      max64(probe_samples, job.guesses ? job.operands.groups(integer_threads) : 0),
                      integer_threads, sizeof(probe_memory)));
        }
        serve_unprepared(job.p.m, job.p.n);
        TRY(survey_and_scale());
        if (job.certifies) {
            TRY(multiply_bounds());
            TRY(start(certify_tiles<T>, tiles() * certify_pieces, integer_threads, sizeof(certify_memory),
                      3));
        }
        TRY(start(choose_moduli<T>, 1, integer_threads, sizeof(choice_memory)));
        TRY(expand_if_needed());
        TRY(multiply());
        TRY(start(repair_and_list, tiles() * repair_pieces + job.operands.groups(group_size), integer_threads,
                  larger(sizeof(repair_memory), sizeof(list_memory)), 4));
        TRY(start(sum_few_terms<T>, tiles() * patches_of_tile<T>, integer_threads, sizeof(patch_memory<T>),
                  3));
        return launch_native(job.p.batch);
    }

    gemm_status run_reproducibly() {
        TRY(survey_and_scale());
        TRY(multiply());
        return start(write_non_finite<T>, tiles());
    }

  public:
    chunk_launcher(const gemm_problem &whole, const gemm_plan &given_plan, void *memory, void *given_stream)
        : plan(given_plan), workspace(static_cast<char *>(memory)), stream(given_stream),
          has_all_rows(layout.m >= whole.m), has_all_columns(layout.n >= whole.n) {
        job.p = whole;
        if (whole.k == 0) {
            return;
        }
        job.operands.rules = rules_for(whole.k, plan);
        job.probe = {workspace + layout.probe, layout.member_bytes};
        job.guessing = {workspace + layout.guessing, layout.member_bytes};
        job.choice = {workspace + layout.choice, layout.member_bytes};
        job.statuses = {workspace + layout.statuses, layout.member_bytes};
        job.ranges = {workspace + layout.ranges, layout.member_bytes};
        job.entry_levels = {workspace + layout.entry_levels, layout.member_bytes};
        job.native_tiles = {workspace + layout.native_tiles, layout.member_bytes};
        job.native_lists = static_cast<tile_list *>(memory);
        memcpy(job.scratch_bytes_of_vector, layout.scratch_bytes_of_vector,
               sizeof job.scratch_bytes_of_vector);
        job.sample_rule = rule_for(min64(whole.k, probe_most_k));
        job.prices = layout.prices;
        job.least_moduli = layout.least_moduli;
        job.least_level = layout.least_level;
        job.measured_unit = sqrt(double(whole.k) / job.operands.rules.squared_norm_limit[0]);
        job.guesses = layout.guesses;
        job.is_prepared[0] = plan.prepared[0] != nullptr;
        job.is_prepared[1] = plan.prepared[1] != nullptr;
        job.certifies = layout.certifies;
        job.probes = layout.certifies && !layout.prices.avoids_native;
    }

    // Loading a kernel can fail, so this loads those whose first launch comes after a write to C.
    gemm_status load_last_kernels() const {
        if (plan.reproducible_bits > 0) {
            return start(write_non_finite<T>, 0);
        }
        TRY(start(repair_and_list, 0));
        TRY(start(sum_few_terms<T>, 0));
        return launch_native(0);
    }

    gemm_status run_without_terms(const outcome_receipt &receipt) {
        job.receipt = receipt;
        return start(write_empty_sums<T>, ceil_div(job.p.m * job.p.n * job.p.batch, integer_threads));
    }

    gemm_status run(const gemm_problem &chunk, problem_extent at, const outcome_receipt &receipt) {
        job.p = chunk;
        job.receipt = receipt;
        job.tiles_m = panels_in(chunk.m);
        job.tiles_n = panels_in(chunk.n);
        job.shares_planes = layout.shares_planes && at.m == at.n;
        job.is_hermitian = job.shares_planes && chunk.a.conjugated != chunk.b.conjugated;
        job.mirrors = job.shares_planes && layout.mirrors;
        job.p.fill = job.mirrors ? GEMM_LOWER : chunk.fill;
        a = operand(0, chunk.a, chunk.m, chunk.a.transposed);
        b = operand(job.shares_planes ? 0 : 1, chunk.b, chunk.n, !chunk.b.transposed);
        if (chunk.expansion != nullptr) {
            read_stored_triangle(*chunk.expansion, at);
        }
        job.list_scratch[0] = workspace + layout.scratch;
        job.list_scratch[1] = workspace + (job.shares_planes ? layout.scratch : layout.lists_of_b);
        serve_unprepared(chunk.m, chunk.n);
        return plan.reproducible_bits > 0 ? run_reproducibly() : run_certified_or_normwise(at);
    }

    // The launcher must have the encoding's own plan and memory.
    gemm_status prepare(const prepared_encoding &encoding) {
        a = operand(0, job.p.a, job.p.m, job.p.a.transposed);
        serve(job.p.m, 0);
        TRY(survey_and_scale());
        TRY(start(fix_level<T>, 1));
        const auto encode = [&](auto kernel, bool bounds) {
            return for_each_part_of_k(bounds, [&](int count, int first, int steps) {
                a.planes = prepared_planes(encoding, bounds, count, first, steps);
                return start(kernel, encoding_blocks(), integer_threads, 0, many_blocks);
            });
        };
        TRY(encode(encode_residues, false));
        return job.certifies ? encode(encode_all_bounds<T>, true) : GEMM_SUCCESS;
    }
};

} // namespace

template <gemm_type Type>
gemm_status launch_integer_as(const gemm_problem &whole, const gemm_plan &plan, void *workspace, void *stream,
                              outcome_receipt &receipt) {
    const integer_layout &layout = plan.integer;
    chunk_launcher launcher(whole, plan, workspace, stream);
    if (whole.k == 0) {
        ++receipt.chunks;
        return launcher.run_without_terms(receipt);
    }
    TRY(launcher.load_last_kernels());
    for (int64_t index = 0; index < whole.batch; index += layout.members) {
        for (int64_t col = 0; col < whole.n; col += layout.n) {
            for (int64_t row = 0; row < whole.m; row += layout.m) {
                if (fill_covers(whole.fill, row, col)) {
                    const problem_extent at = {row, col, 0, index};
                    ++receipt.chunks;
                    TRY(launcher.run(subproblem(&whole, at, {layout.m, layout.n, whole.k, layout.members}),
                                     at, receipt));
                }
            }
        }
    }
    return GEMM_SUCCESS;
}

template <gemm_type Type>
gemm_status launch_encoding_as(const gemm_problem &problem, const prepared_encoding &encoding, void *stream) {
    return chunk_launcher(problem, encoding.plan, encoding.memory, stream).prepare(encoding);
}

template gemm_status launch_encoding_as<KERNEL_TYPE>(const gemm_problem &, const prepared_encoding &, void *);
template gemm_status launch_integer_as<KERNEL_TYPE>(const gemm_problem &, const gemm_plan &, void *, void *,
                                                    outcome_receipt &);

} // namespace gemm_detail
