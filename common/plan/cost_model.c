#include "cost_model.h"

#include <stddef.h>

/* The fit is to thousands of random shapes, and aims above all to rank the fastest way first. */
const cost_model h100_costs = {
    .cycle_seconds = 0.505e-9,
    .first_kernel_us = 1.38,
    .next_kernel_us = 3,
    .enqueue_us = 3.6,
    .enqueue_split_us = 8,
    .cache_share = 0.501,
    .memory_factor = 0.814,
    .last_wave_crowding = 0.121,
    .power_limited_l2_bytes = 70,
    .packing_share = 1.23,
    .packing_us = 4.02,
    .tiled =
        {
            .fixed_k = 6.48,
            .lone_fixed_k = 16,
            .starvation = 3.92,
            .l2_bytes = 129,
            .split_sector_factor = 2.68,
            .store_factor = 14.5,
            .narrow_store_factor = 1.75,
            .narrow_copy_factor = 1.09,
            .narrow_16_bit_copy_factor = 2.55,
            .idle_warp_share = 0.354,
            .start_us = 2.54,
            .read_c_us = 0.246,
            .hit_us = 0.249,
            .miss_us = 0.237,
        },
    .direct =
        {
            .fixed_k = 14,
            .starvation = 19.3,
            .l2_bytes = 87.2,
            .start_cycles = 39.1,
            .load_cycles = 4.39,
            .load_line_cycles = 0.391,
            .shared_sum_cycles = 6.7,
            .store_line_cycles = 0.475,
            .store_sector_cycles = 0.911,
            .read_c_share = 0.291,
            .hit_us = 0.0632,
            .miss_us = 0.272,
            .load_us = 0.0116,
            .shared_sum_us = 0.212,
            .read_c_us = 0.0312,
            .short_run_bytes = 33.8,
        },
    .warpgroup =
        {
            .rate_factor = 1.39,
            .fixed_width = 17.4,
            .l2_bytes = 62.7,
            .crowding = 0.651,
            .split_line_width = 9.71,
            .side_by_side_factor = 1.07,
            .start_us = 2.01,
            .tile_us = 1.73,
            .store_bytes = 22.8,
            .read_c_share = 0.608,
            .odd_line_cycles = 6.66,
            .memory_factor = 1.15,
        },
    .reduce =
        {
            .start_us = 2.25,
            .doubling_us = 0.154,
            .memory_factor = 1.39,
        },
    .leaf =
        {
            .row_us = 0.17,
            .arithmetic_share = 0.2,
        },
    .integer =
        {
            .portable_int8_share = 0.72,
            .fixed_k = 118,
            .memory_share = 0.807,
            .input_operations = 29,
            .output_operations = 40.8,
            .modulus_operations = 3.15,
            .launches = 5.01,
            .certificate_launches = 11.6,
            .k_part_launches = 5.38,
            .overlap_factor = 0.89,
            .repairs_in_tile = 64,
        },
};

#define CONSTANT(name)                                                                                       \
    { #name, offsetof(cost_model, name) }

static const struct {
    const char *name;
    size_t offset;
} constants[] = {CONSTANT(cycle_seconds),
                 CONSTANT(next_kernel_us),
                 CONSTANT(enqueue_us),
                 CONSTANT(enqueue_split_us),
                 CONSTANT(power_limited_l2_bytes),
                 CONSTANT(first_kernel_us),
                 CONSTANT(cache_share),
                 CONSTANT(memory_factor),
                 CONSTANT(last_wave_crowding),
                 CONSTANT(packing_share),
                 CONSTANT(packing_us),
                 CONSTANT(tiled.fixed_k),
                 CONSTANT(tiled.lone_fixed_k),
                 CONSTANT(tiled.starvation),
                 CONSTANT(tiled.l2_bytes),
                 CONSTANT(tiled.split_sector_factor),
                 CONSTANT(tiled.store_factor),
                 CONSTANT(tiled.narrow_store_factor),
                 CONSTANT(tiled.narrow_copy_factor),
                 CONSTANT(tiled.narrow_16_bit_copy_factor),
                 CONSTANT(tiled.idle_warp_share),
                 CONSTANT(tiled.start_us),
                 CONSTANT(tiled.read_c_us),
                 CONSTANT(tiled.hit_us),
                 CONSTANT(tiled.miss_us),
                 CONSTANT(direct.fixed_k),
                 CONSTANT(direct.starvation),
                 CONSTANT(direct.l2_bytes),
                 CONSTANT(direct.start_cycles),
                 CONSTANT(direct.load_cycles),
                 CONSTANT(direct.load_line_cycles),
                 CONSTANT(direct.shared_sum_cycles),
                 CONSTANT(direct.store_line_cycles),
                 CONSTANT(direct.store_sector_cycles),
                 CONSTANT(direct.read_c_share),
                 CONSTANT(direct.hit_us),
                 CONSTANT(direct.miss_us),
                 CONSTANT(direct.load_us),
                 CONSTANT(direct.shared_sum_us),
                 CONSTANT(direct.read_c_us),
                 CONSTANT(direct.short_run_bytes),
                 CONSTANT(warpgroup.rate_factor),
                 CONSTANT(warpgroup.fixed_width),
                 CONSTANT(warpgroup.l2_bytes),
                 CONSTANT(warpgroup.crowding),
                 CONSTANT(warpgroup.split_line_width),
                 CONSTANT(warpgroup.side_by_side_factor),
                 CONSTANT(warpgroup.start_us),
                 CONSTANT(warpgroup.tile_us),
                 CONSTANT(warpgroup.store_bytes),
                 CONSTANT(warpgroup.read_c_share),
                 CONSTANT(warpgroup.odd_line_cycles),
                 CONSTANT(warpgroup.memory_factor),
                 CONSTANT(reduce.start_us),
                 CONSTANT(reduce.doubling_us),
                 CONSTANT(reduce.memory_factor),
                 CONSTANT(leaf.row_us),
                 CONSTANT(leaf.arithmetic_share),
                 CONSTANT(integer.portable_int8_share),
                 CONSTANT(integer.fixed_k),
                 CONSTANT(integer.memory_share),
                 CONSTANT(integer.input_operations),
                 CONSTANT(integer.output_operations),
                 CONSTANT(integer.modulus_operations),
                 CONSTANT(integer.launches),
                 CONSTANT(integer.certificate_launches),
                 CONSTANT(integer.k_part_launches),
                 CONSTANT(integer.overlap_factor),
                 CONSTANT(integer.repairs_in_tile)};
_Static_assert(sizeof constants / sizeof *constants == COST_CONSTANTS, "Every constant has a name.");

double *cost_constant(cost_model *costs, int index) {
    return (double *)(void *)((char *)costs + constants[index].offset);
}

const char *cost_constant_name(int index) {
    return constants[index].name;
}
