#include "cost_model.h"

#include <stddef.h>

/* The fit is to about 3000 random shapes, and aims above all to rank the fastest way first. */
const cost_model h100_costs = {
    .cycle_seconds = 0.505e-9,
    .first_kernel_us = 1.48,
    .next_kernel_us = 3,
    .enqueue_us = 3.6,
    .enqueue_split_us = 8,
    .cache_share = 0.567,
    .memory_factor = 0.845,
    .last_wave_crowding = 0.176,
    .power_limited_l2_bytes = 90,
    .packing_share = 1.11,
    .packing_us = 4.88,
    .tiled =
        {
            .fixed_k = 29,
            .starvation = 4.56,
            .l2_bytes = 112,
            .split_sector_factor = 2.22,
            .store_factor = 12.2,
            .narrow_store_factor = 1.69,
            .narrow_copy_factor = 1.09,
            .narrow_16_bit_copy_factor = 2.65,
            .start_us = 2.54,
            .read_c_us = 0.264,
            .hit_us = 0.175,
            .miss_us = 0.253,
        },
    .direct =
        {
            .fixed_k = 10,
            .starvation = 12.2,
            .l2_bytes = 60.4,
            .start_cycles = 56.8,
            .load_cycles = 3.42,
            .load_line_cycles = 0.47,
            .shared_sum_cycles = 7.67,
            .store_line_cycles = 0.393,
            .store_sector_cycles = 0.906,
            .read_c_share = 0.284,
            .hit_us = 0.0868,
            .miss_us = 0.338,
            .load_us = 0.01,
            .shared_sum_us = 0.205,
            .read_c_us = 0.0374,
            .short_run_bytes = 19.4,
        },
    .warpgroup =
        {
            .rate_factor = 1.47,
            .fixed_width = 39.9,
            .split_line_width = 11.1,
            .start_us = 2.39,
            .tile_us = 1.25,
            .store_bytes = 21.2,
            .read_c_share = 0.618,
            .odd_line_cycles = 2.93,
            .memory_factor = 1.27,
        },
    .reduce =
        {
            .start_us = 1.66,
            .doubling_us = 0.247,
            .memory_factor = 1.4,
        },
    .leaf =
        {
            .row_us = 0.17,
            .arithmetic_share = 0.2,
        },
    .integer =
        {
            .portable_int8_share = 0.55,
            .fixed_k = 160,
            .memory_share = 0.9,
            .input_operations = 16,
            .output_operations = 24,
            .modulus_operations = 4,
            .launches = 6,
            .certificate_launches = 12,
            .k_part_launches = 6,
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
                 CONSTANT(tiled.starvation),
                 CONSTANT(tiled.l2_bytes),
                 CONSTANT(tiled.split_sector_factor),
                 CONSTANT(tiled.store_factor),
                 CONSTANT(tiled.narrow_store_factor),
                 CONSTANT(tiled.narrow_copy_factor),
                 CONSTANT(tiled.narrow_16_bit_copy_factor),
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
                 CONSTANT(warpgroup.split_line_width),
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
