#include "cost_model.h"

/* The fit is to about 1900 random shapes, and aims above all to rank the fastest kernel first. */
const cost_model h100_costs = {
    .cycle_seconds = 0.505e-9,
    .first_kernel_us = 1.64,
    .next_kernel_us = 3,
    .enqueue_us = 3.6,
    .enqueue_split_us = 8,
    .cache_share = 0.61,
    .memory_factor = 0.92,
    .last_wave_crowding = 0.2,
    .power_limited_l2_bytes = 90,
    .packing_share = 0.7,
    .packing_us = 6,
    .tiled =
        {
            .fixed_k = 30,
            .starvation = 1.78,
            .l2_bytes = 208,
            .split_sector_factor = 5.37,
            .store_factor = 8.41,
            .narrow_store_factor = 3,
            .narrow_copy_factor = 1.09,
            .narrow_16_bit_copy_factor = 3,
            .start_us = 2.43,
            .read_c_us = 0.23,
            .hit_us = 0.27,
            .miss_us = 0.17,
        },
    .direct =
        {
            .fixed_k = 8.25,
            .starvation = 11.7,
            .l2_bytes = 53.4,
            .start_cycles = 54.1,
            .load_cycles = 3.07,
            .load_line_cycles = 0.47,
            .shared_sum_cycles = 9.95,
            .store_line_cycles = 0.62,
            .store_sector_cycles = 1.51,
            .read_c_share = 0.43,
            .hit_us = 0.13,
            .miss_us = 0.31,
            .load_us = 0.014,
            .shared_sum_us = 0.31,
            .read_c_us = 0.081,
            .short_run_bytes = 14,
        },
    .warpgroup =
        {
            .rate_factor = 1.05,
            .narrow_share = 0.85,
            .start_us = 4,
            .tile_us = 1,
            .store_bytes = 50,
            .read_c_share = 1,
            .odd_column_cycles = 20,
            .memory_factor = 1.05,
        },
    .reduce =
        {
            .start_us = 0.54,
            .doubling_us = 0.31,
            .memory_factor = 0.83,
        },
    .leaf =
        {
            .row_us = 0.08,
            .arithmetic_share = 0.25,
        },
    .integer =
        {
            .portable_int8_share = 0.55,
            .fixed_k = 384,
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
