/* What the backend makes of a device's name, which needs no device. */
#include "chips.h"
#include "harness.h"
#include "run/backend.h"

#include <math.h>

static const char *const all = "gfx90a gfx942 gfx950 gfx1100 gfx1151 gfx1200 gfx1201";

static const amd_chip *identified(const char *target) {
    const amd_chip *chip;
    CHECK_OK(identify_chip("card", target, all, &chip));
    return chip;
}

LABELLED_TEST(amd_chips_are_known_whatever_their_features, "host") {
    CHECK(identified("gfx90a:sramecc+:xnack-")->arch == 910);
    CHECK(identified("gfx942")->arch == 942);
    CHECK(identified("gfx950:xnack+")->arch == 950);
    CHECK(identified("gfx1100")->arch == 1100 && identified("gfx1151")->arch == 1100);
    CHECK(identified("gfx1200")->arch == 1200 && identified("gfx1201")->arch == 1200);
}

LABELLED_TEST(other_amd_chips_are_refused_by_name, "host") {
    const amd_chip *chip;
    CHECK_FAILS(identify_chip("Radeon RX 6900", "gfx1030", all, &chip), GEMM_NOT_SUPPORTED,
                "the Radeon RX 6900 (gfx1030) is not supported");
    CHECK_FAILS(identify_chip("MI100", "gfx908:xnack-", all, &chip), GEMM_NOT_SUPPORTED, "(gfx908) is not");
    CHECK_FAILS(identify_chip("card", "gfx90", all, &chip), GEMM_NOT_SUPPORTED, "(gfx90) is not");
    CHECK_FAILS(identify_chip("MI300X", "gfx942:xnack-", "gfx90a gfx950", &chip), GEMM_NOT_SUPPORTED,
                "no code for the MI300X (gfx942), only for gfx90a gfx950");
}

static gemm_device described(const char *target, int units) {
    gemm_device device = {.compute_units = units};
    describe_int8_hardware(identified(target), &device);
    return device;
}

LABELLED_TEST(amd_dies_follow_from_the_compute_units, "host") {
    CHECK(described("gfx942", 304).dies == 8 && described("gfx942", 228).dies == 6);
    CHECK(described("gfx950", 256).dies == 8 && described("gfx950", 32).dies == 1);
    CHECK(described("gfx90a", 110).dies == 1 && described("gfx1201", 32).dies == 1);
    CHECK(described("gfx950", 256).has_async_copy && !described("gfx942", 304).has_async_copy);
}

LABELLED_TEST(only_a_chip_with_xnack_turned_on_has_it, "host") {
    CHECK(has_xnack("gfx90a:sramecc-:xnack+") && !has_xnack("gfx90a:sramecc+:xnack-") &&
          !has_xnack("gfx1201"));
}

LABELLED_TEST(hips_memory_pools_are_never_used, "host") {
    void *pool;
    CHECK(backend_pool_create(0, &pool) == GEMM_NOT_SUPPORTED);
}

static bool is_teraops(double multiply_adds, double published) {
    return fabs(2e-12 * multiply_adds / published - 1) < 0.005;
}

LABELLED_TEST(amd_rates_add_up_to_the_published_peaks, "host") {
    const device_rates mi250 = amd_rates(identified("gfx90a"), 208);
    const device_rates mi300x = amd_rates(identified("gfx942"), 304);
    CHECK(is_teraops(mi250.f64, 90.5) && is_teraops(mi250.i8, 362));
    CHECK(is_teraops(mi300x.f64, 163.4) && is_teraops(mi300x.i8, 2615));
    const device_rates mi355x = amd_rates(identified("gfx950"), 256);
    CHECK(is_teraops(mi355x.f64, 78.6) && is_teraops(mi355x.i8, 5033));
    const device_rates rx_7900_xtx = amd_rates(identified("gfx1100"), 48);
    const device_rates rx_9070_xt = amd_rates(identified("gfx1201"), 32);
    CHECK(is_teraops(rx_7900_xtx.f32, 61.4) && is_teraops(rx_7900_xtx.f16, 123) &&
          is_teraops(rx_7900_xtx.i8, 123));
    CHECK(is_teraops(rx_9070_xt.f32, 48.7) && is_teraops(rx_9070_xt.f16, 195) &&
          is_teraops(rx_9070_xt.i8, 389));
}
