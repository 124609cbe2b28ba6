/* The planner on the descriptions of real cards, of which only the H100 has been timed. */
#include "cards.h"
#include "harness.h"
#include "plan/cost.h"
#include "plan/integer_cost.h"
#include "plan/tunable.h"
#include "tune/cases.h"

#include <math.h>

enum {
    T4,
    A100,
    RTX_4090,
    L40S,
    H100,
    H200,
    H20,
    H800,
    B200,
    B300,
    THOR,
    RTX_5090,
    MI250,
    MI300X,
    MI355X,
    RX_7900_XTX,
    RX_9070_XT,
    CARDS
};

static gemm_device describe_card(int card) {
    static const struct {
        nvidia_chip chip;
        int shared_kib, cache_mib;
    } nvidia[] = {[T4] = {{"Tesla T4", 75, 40, 1.59e9, 320e9, 32}, 64, 4},
                  [A100] = {{"NVIDIA A100-SXM4-80GB", 80, 108, 1.41e9, 2039e9, 2}, 163, 40},
                  [RTX_4090] = {{"NVIDIA GeForce RTX 4090", 89, 128, 2.52e9, 1008e9, 64}, 99, 72},
                  [L40S] = {{"NVIDIA L40S", 89, 142, 2.52e9, 864e9, 64}, 99, 96},
                  [H100] = {{"NVIDIA H100 80GB HBM3", 90, 132, 1.98e9, 3350e9, 2}, 227, 50},
                  [H200] = {{"NVIDIA H200", 90, 132, 1.98e9, 4800e9, 2}, 227, 50},
                  [H20] = {{"NVIDIA H20", 90, 78, 1.98e9, 4000e9, 2}, 227, 60},
                  [H800] = {{"NVIDIA H800", 90, 132, 1.98e9, 3350e9, 2}, 227, 50},
                  [B200] = {{"NVIDIA B200", 100, 148, 1.965e9, 7700e9, 2}, 227, 126},
                  [B300] = {{"NVIDIA B300", 103, 148, 2.03e9, 7700e9, 64}, 227, 126},
                  [THOR] = {{"NVIDIA Thor", 110, 20, 1.05e9, 0, 64}, 227, 32},
                  [RTX_5090] = {{"NVIDIA GeForce RTX 5090", 120, 170, 2.41e9, 1792e9, 64}, 99, 96}};
    /* A device is one of the MI250's two dies, and a Radeon's units are counted in pairs. */
    static const struct {
        const char *name, *target;
        int units, shared_kib, cache_mib;
    } amd[] = {[MI250] = {"AMD Instinct MI250", "gfx90a", 104, 64, 8},
               [MI300X] = {"AMD Instinct MI300X", "gfx942", 304, 64, 4},
               [MI355X] = {"AMD Instinct MI355X", "gfx950", 256, 160, 4},
               [RX_7900_XTX] = {"Radeon RX 7900 XTX", "gfx1100", 48, 64, 6},
               [RX_9070_XT] = {"AMD Radeon RX 9070 XT", "gfx1201", 32, 64, 8}};
    return card < MI250 ? describe_nvidia(nvidia[card].chip, nvidia[card].shared_kib, nvidia[card].cache_mib)
                        : describe_amd(amd[card].name, amd[card].target, amd[card].units,
                                       amd[card].shared_kib, amd[card].cache_mib);
}

static _Alignas(256) char addresses[3][256];
static const case_limits limits = {{addresses[0], addresses[1], addresses[2]}, (int64_t)1 << 32, 1e12};

static void check_launchable(const gemm_problem *p, const gemm_device *device,
                             const plan_settings *settings) {
    const gemm_plan plan = plan_product(p, device, settings);
    const gemm_tiling *row = plan.tiling;
    CHECK_THAT(isfinite(plan.seconds) && plan.seconds > 0 &&
                   plan.workspace_bytes <= settings->workspace_limit,
               "%s: %s %d x %d x %d takes %g s", device->description, product_name(p->type), (int)p->m,
               (int)p->n, (int)p->k, plan.seconds);
    if (plan.method == GEMM_METHOD_WARPGROUP) {
        CHECK(device->arch == 90);
    } else {
        CHECK(row->first_arch <= device->arch && device->arch <= row->last_arch);
        CHECK(pipeline_bytes(row) <= device->shared_bytes && threads_in_block(row, device->lanes) <= 1024);
    }
}

LABELLED_TEST(every_card_can_launch_its_plans, "host") {
    for (int card = 0; card < CARDS; ++card) {
        const gemm_device device = describe_card(card);
        random_source source = {(uint64_t)card};
        CHECK(device.tiling_count <= MOST_TILINGS);
        for (int i = 0; i < 400; ++i) {
            const product_kind *kind = &product_kinds[i % KINDS];
            const gemm_product product = tuning_case(kind, &limits, &device, &source);
            const gemm_problem problem = problem_of_case(&product, &device);
            plan_settings settings = settings_for(kind);
            settings.math = i / KINDS % 4 == 0 ? GEMM_MATH_INTEGER : settings.math;
            check_launchable(&problem, &device, &settings);
            const int group_row =
                row_for_groups(device.tilings, device.tiling_count, kind->type, device.arch);
            CHECK(tiling_runs(&device.tilings[group_row], kind->type, &device));
        }
    }
}

/* Gives the least square of complex f64 that takes the integer path, as it may with a profile. */
static int64_t crossover(int card) {
    gemm_device device = describe_card(card);
    device.is_timed = true;
    int64_t n = 64;
    for (; n < 32768; n += 64) {
        const gemm_problem p = {
            .m = n, .n = n, .k = n, .batch = 1, .a.ld = n, .b.ld = n, .c.ld = n, .slices = 1};
        const gemm_plan plan =
            plan_product(&p, &device, &(plan_settings){.workspace_limit = (int64_t)8 << 30});
        CHECK_THAT(isfinite(plan.seconds), "%s at n = %d", device.description, (int)n);
        if (plan.method == GEMM_METHOD_INTEGER) {
            break;
        }
    }
    return n;
}

LABELLED_TEST(a_cards_crossover_to_the_integer_path_follows_from_its_rates, "host") {
    for (int card = 0; card < CARDS; ++card) {
        const device_rates rates = describe_card(card).rates;
        const double advantage = rates.i8 / rates.f64;
        const int64_t n = crossover(card);
        /* The path takes 30 int8 products for four real ones, at 72% of the peak, so it breaks even at 11. */
        const bool follows = advantage > 100 ? n <= 512 : advantage > 14 ? 512 < n && n <= 4096 : n > 4096;
        CHECK_THAT(follows, "%s: int8 is %.0f times as fast, and wins from n = %d",
                   describe_card(card).description, advantage, (int)n);
    }
}

LABELLED_TEST(the_int8_kernels_prediction_follows_its_tile_and_instruction, "host") {
    const gemm_device mi300x = describe_amd("MI300X", "gfx942", 304, 64, 4);
    const gemm_device mi355x = describe_amd("MI355X", "gfx950", 256, 160, 4);
    const gemm_device radeon = describe_amd("RX 9070 XT", "gfx1201", 32, 64, 8);
    const int8_kernel older = int8_kernel_of(&mi300x);
    const int8_kernel newer = int8_kernel_of(&mi355x);
    CHECK(older.tile == 256 && older.at_once == 304 && newer.tile == 256 && newer.at_once == 256);
    CHECK(int8_kernel_of(&radeon).tile == 128);
    /* These are the published peaks, in TOP/s. */
    CHECK(fabs(newer.rate / older.rate - 5033.0 / 2615) < 0.01);
}

static gemm_plan plan_square(const gemm_device *device, gemm_type type, int64_t n, gemm_math math) {
    const gemm_problem p = {
        .type = type, .m = n, .n = n, .k = n, .batch = 1, .a.ld = n, .b.ld = n, .c.ld = n, .slices = 1};
    return plan_product(&p, device, &(plan_settings){.math = math, .workspace_limit = (int64_t)8 << 30});
}

LABELLED_TEST(an_untimed_card_takes_the_integer_path_only_if_that_would_gain_at_half_the_speed, "host") {
    for (int card = MI250; card < CARDS; ++card) {
        const gemm_device device = describe_card(card);
        for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F32; ++type) {
            for (int64_t n = 64; n <= 16384; n *= 2) {
                const gemm_plan plan = plan_square(&device, type, n, GEMM_MATH_DEFAULT);
                const double gain = plan_square(&device, type, n, GEMM_MATH_NATIVE).seconds /
                                    plan_square(&device, type, n, GEMM_MATH_INTEGER).seconds;
                CHECK_THAT((plan.method == GEMM_METHOD_INTEGER) == (gain / 2 > 1.25),
                           "%s: %s at n = %d gains %g", device.description, product_name(type), (int)n, gain);
            }
        }
        const bool is_radeon = card >= RX_7900_XTX;
        for (gemm_type type = GEMM_TYPE_COMPLEX_F64; type <= GEMM_TYPE_F64; type += 2) {
            const gemm_method method =
                plan_square(&device, type, is_radeon ? 1024 : 16384, GEMM_MATH_DEFAULT).method;
            CHECK_THAT((method == GEMM_METHOD_INTEGER) == (is_radeon || card == MI355X), "%s, %s",
                       device.description, product_name(type));
        }
    }
}

LABELLED_TEST(hoppers_with_little_f64_are_told_from_the_others, "host") {
    CHECK(describe_card(H200).rates.f64 == describe_card(H100).rates.f64);
    for (int card = H20; card <= H800; ++card) {
        const device_rates rates = describe_card(card).rates;
        CHECK(2 * rates.f64 < 1.1e12 && rates.f32 == rates.f64);
        const gemm_device device = describe_card(card);
        for (gemm_type type = GEMM_TYPE_COMPLEX_F32; type <= GEMM_TYPE_F32; type += 2) {
            const gemm_problem p = {.type = type,
                                    .m = 2048,
                                    .n = 2048,
                                    .k = 2048,
                                    .batch = 1,
                                    .a.ld = 2048,
                                    .b.ld = 2048,
                                    .c.ld = 2048,
                                    .slices = 1};
            CHECK(plan_product(&p, &device, &(plan_settings){.math = GEMM_MATH_NATIVE}).tiling->kind ==
                  TILING_FMA);
        }
    }
}

LABELLED_TEST(an_unknown_chip_is_judged_by_the_speed_of_its_f64, "host") {
    nvidia_chip chip = {"NVIDIA of the future", 107, 100, 1e9, 1e12, 2};
    const device_rates for_data_centres = nvidia_rates(&chip, 80);
    CHECK(for_data_centres.f64 == 64e11 && for_data_centres.i8 == 2048e11);
    chip.f32_per_f64 = 64;
    const device_rates for_games = nvidia_rates(&chip, 80);
    CHECK(for_games.f64 == 2e11 && for_games.i8 == 1024e11);
}
