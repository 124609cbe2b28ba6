#include "cost_model.h"

#include <stddef.h>

/* The constants, with their values on an H100. These were fitted to thousands of random shapes, above all so
 * that the fastest way to run each is ranked first. */
#define EVERY_CONSTANT(X)                                                                                    \
    X(cycle_seconds, 0.505e-9)                                                                               \
    X(next_kernel_us, 3)                                                                                     \
    X(enqueue_us, 3.6)                                                                                       \
    X(enqueue_split_us, 8)                                                                                   \
    X(power_limited_l2_bytes, 70)                                                                            \
    X(first_kernel_us, 1.38)                                                                                 \
    X(cache_share, 0.501)                                                                                    \
    X(memory_factor, 0.814)                                                                                  \
    X(last_wave_crowding, 0.121)                                                                             \
    X(packing_share, 1.23)                                                                                   \
    X(packing_us, 4.02)                                                                                      \
    X(tiled.fixed_k, 6.48)                                                                                   \
    X(tiled.lone_fixed_k, 16)                                                                                \
    X(tiled.starvation, 3.92)                                                                                \
    X(tiled.l2_bytes, 129)                                                                                   \
    X(tiled.split_sector_factor, 2.68)                                                                       \
    X(tiled.store_factor, 14.5)                                                                              \
    X(tiled.narrow_store_factor, 1.75)                                                                       \
    X(tiled.narrow_copy_factor, 1.09)                                                                        \
    X(tiled.narrow_16_bit_copy_factor, 2.55)                                                                 \
    X(tiled.idle_warp_share, 0.354)                                                                          \
    X(tiled.start_us, 2.54)                                                                                  \
    X(tiled.read_c_us, 0.246)                                                                                \
    X(tiled.hit_us, 0.249)                                                                                   \
    X(tiled.miss_us, 0.237)                                                                                  \
    X(direct.fixed_k, 14)                                                                                    \
    X(direct.starvation, 19.3)                                                                               \
    X(direct.l2_bytes, 87.2)                                                                                 \
    X(direct.start_cycles, 39.1)                                                                             \
    X(direct.load_cycles, 4.39)                                                                              \
    X(direct.load_line_cycles, 0.391)                                                                        \
    X(direct.shared_sum_cycles, 6.7)                                                                         \
    X(direct.store_line_cycles, 0.475)                                                                       \
    X(direct.store_sector_cycles, 0.911)                                                                     \
    X(direct.read_c_share, 0.291)                                                                            \
    X(direct.hit_us, 0.0632)                                                                                 \
    X(direct.miss_us, 0.272)                                                                                 \
    X(direct.load_us, 0.0116)                                                                                \
    X(direct.shared_sum_us, 0.212)                                                                           \
    X(direct.read_c_us, 0.0312)                                                                              \
    X(direct.short_run_bytes, 33.8)                                                                          \
    X(warpgroup.rate_factor, 1.39)                                                                           \
    X(warpgroup.fixed_width, 17.4)                                                                           \
    X(warpgroup.l2_bytes, 62.7)                                                                              \
    X(warpgroup.crowding, 0.651)                                                                             \
    X(warpgroup.split_line_width, 9.71)                                                                      \
    X(warpgroup.side_by_side_factor, 1.07)                                                                   \
    X(warpgroup.start_us, 2.01)                                                                              \
    X(warpgroup.tile_us, 1.73)                                                                               \
    X(warpgroup.store_bytes, 22.8)                                                                           \
    X(warpgroup.read_c_share, 0.608)                                                                         \
    X(warpgroup.odd_line_cycles, 6.66)                                                                       \
    X(warpgroup.memory_factor, 1.15)                                                                         \
    X(reduce.start_us, 2.25)                                                                                 \
    X(reduce.doubling_us, 0.154)                                                                             \
    X(reduce.memory_factor, 1.39)                                                                            \
    X(leaf.row_us, 0.17)                                                                                     \
    X(leaf.vector_cycles, 40)                                                                                \
    X(leaf.entry_cycles, 4.5)                                                                                \
    X(leaf.multiply_share, 0.7)                                                                              \
    X(leaf.f32_share, 0.75)                                                                                  \
    X(leaf.arithmetic_share, 0.2)                                                                            \
    X(factor.column_us, 0.8)                                                                                 \
    X(factor.exchange_us, 1.5)                                                                               \
    X(factor.root_us, 0.3)                                                                                   \
    X(factor.swap_us, 0.02)                                                                                  \
    X(integer.portable_int8_share, 0.72)                                                                     \
    X(integer.fixed_k, 118)                                                                                  \
    X(integer.memory_share, 0.807)                                                                           \
    X(integer.input_operations, 29)                                                                          \
    X(integer.output_operations, 40.8)                                                                       \
    X(integer.modulus_operations, 3.15)                                                                      \
    X(integer.outlier_operations, 600)                                                                       \
    X(integer.launches, 5.01)                                                                                \
    X(integer.certificate_launches, 11.6)                                                                    \
    X(integer.k_part_launches, 5.38)                                                                         \
    X(integer.overlap_factor, 0.89)                                                                          \
    X(integer.repairs_in_tile, 64)

#define VALUE(name, value) .name = (value),
const cost_model h100_costs = {EVERY_CONSTANT(VALUE)};

#define NAME_AND_OFFSET(name, value) {#name, offsetof(cost_model, name)},
static const struct {
    const char *name;
    size_t offset;
} constants[] = {EVERY_CONSTANT(NAME_AND_OFFSET)};
_Static_assert(sizeof constants / sizeof *constants == COST_CONSTANTS, "Every constant has a name.");

double *cost_constant(cost_model *costs, int index) {
    return (double *)(void *)((char *)costs + constants[index].offset);
}

const char *cost_constant_name(int index) {
    return constants[index].name;
}
