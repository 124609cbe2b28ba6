#include "cost_model.h"

#include <stddef.h>

/* The constants, with their values on an H100. crossgemm-refit fits them, above all so that the fastest way
 * to run each shape is ranked first. docs/architecture.md has the commands. */
#define EVERY_CONSTANT(X)                                                                                    \
    X(cycle_seconds, 0.505e-9)                                                                               \
    X(next_kernel_us, 2.97)                                                                                  \
    X(enqueue_us, 3.77)                                                                                      \
    X(enqueue_split_us, 8.51)                                                                                \
    X(power_limited_l2_bytes, 49.5)                                                                          \
    X(first_kernel_us, 1.28)                                                                                 \
    X(cache_share, 0.676)                                                                                    \
    X(memory_factor, 0.875)                                                                                  \
    X(last_wave_crowding, 0.134)                                                                             \
    X(packing_share, 0.855)                                                                                  \
    X(packing_us, 2.68)                                                                                      \
    X(tiled.fixed_k, 16.2)                                                                                   \
    X(tiled.lone_fixed_k, 36.9)                                                                              \
    X(tiled.starvation, 4.91)                                                                                \
    X(tiled.l2_bytes, 129)                                                                                   \
    X(tiled.split_sector_factor, 2.59)                                                                       \
    X(tiled.store_factor, 11.2)                                                                              \
    X(tiled.narrow_store_factor, 1.94)                                                                       \
    X(tiled.narrow_copy_factor, 1.13)                                                                        \
    X(tiled.narrow_16_bit_copy_factor, 2.37)                                                                 \
    X(tiled.paired_copy_factor, 1.22)                                                                        \
    X(tiled.idle_warp_share, 0.167)                                                                          \
    X(tiled.start_us, 2.73)                                                                                  \
    X(tiled.read_c_us, 0.242)                                                                                \
    X(tiled.hit_us, 0.207)                                                                                   \
    X(tiled.miss_us, 0.184)                                                                                  \
    X(direct.fixed_k, 11.7)                                                                                  \
    X(direct.starvation, 23)                                                                                 \
    X(direct.l2_bytes, 58.6)                                                                                 \
    X(direct.start_cycles, 63.2)                                                                             \
    X(direct.load_cycles, 4.08)                                                                              \
    X(direct.load_line_cycles, 0.469)                                                                        \
    X(direct.shared_sum_cycles, 8.38)                                                                        \
    X(direct.store_line_cycles, 1.42)                                                                        \
    X(direct.store_sector_cycles, 0.628)                                                                     \
    X(direct.read_c_share, 0.288)                                                                            \
    X(direct.hit_us, 0.117)                                                                                  \
    X(direct.miss_us, 0.38)                                                                                  \
    X(direct.load_us, 0.00771)                                                                               \
    X(direct.shared_sum_us, 0.266)                                                                           \
    X(direct.read_c_us, 0.0489)                                                                              \
    X(direct.short_run_bytes, 30.2)                                                                          \
    X(direct.split_run_bytes, 5.64)                                                                          \
    X(direct.split_store_share, 0.257)                                                                       \
    X(direct.tlb_reach_mb, 180)                                                                              \
    X(direct.tlb_entry_mb, 17.1)                                                                             \
    X(direct.tlb_miss_cycles, 4.24)                                                                          \
    X(warpgroup.rate_factor, 1.55)                                                                           \
    X(warpgroup.fixed_width, 19.8)                                                                           \
    X(warpgroup.l2_bytes, 62.7)                                                                              \
    X(warpgroup.crowding, 0.785)                                                                             \
    X(warpgroup.split_line_width, 16.7)                                                                      \
    X(warpgroup.side_by_side_factor, 1.11)                                                                   \
    X(warpgroup.start_us, 1.93)                                                                              \
    X(warpgroup.tile_us, 1.4)                                                                                \
    X(warpgroup.store_bytes, 18)                                                                             \
    X(warpgroup.read_c_share, 0.967)                                                                         \
    X(warpgroup.odd_line_cycles, 2.29)                                                                       \
    X(warpgroup.memory_factor, 0.977)                                                                        \
    X(reduce.start_us, 1.51)                                                                                 \
    X(reduce.doubling_us, 0.238)                                                                             \
    X(reduce.memory_factor, 0.957)                                                                           \
    X(leaf.row_us, 0.0578)                                                                                   \
    X(leaf.vector_cycles, 56.1)                                                                              \
    X(leaf.entry_cycles, 2.25)                                                                               \
    X(leaf.multiply_share, 0.836)                                                                            \
    X(leaf.f32_share, 0.67)                                                                                  \
    X(leaf.arithmetic_share, 0.136)                                                                          \
    X(factor.column_us, 0.785)                                                                               \
    X(factor.exchange_us, 0.456)                                                                             \
    X(factor.root_us, 0.352)                                                                                 \
    X(factor.swap_us, 0.0218)                                                                                \
    X(integer.portable_int8_share, 0.585)                                                                    \
    X(integer.fixed_k, 140)                                                                                  \
    X(integer.memory_share, 0.902)                                                                           \
    X(integer.input_operations, 31.2)                                                                        \
    X(integer.output_operations, 121)                                                                        \
    X(integer.modulus_operations, 2.72)                                                                      \
    X(integer.outlier_operations, 546)                                                                       \
    X(integer.launches, 4.62)                                                                                \
    X(integer.certificate_launches, 9.36)                                                                    \
    X(integer.guess_launches, 2.76)                                                                          \
    X(integer.k_part_launches, 4.77)                                                                         \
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
