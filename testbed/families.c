#include "families.h"

#include "core/routines.h"
#include "core/sizes.h"

#include <math.h>
#include <stdlib.h>

static double lognormal(random_source *source, double spread) {
    const double normal = random_normal(source);
    return normal * exp(spread * random_normal(source));
}

static double lognormal2(random_source *source) {
    return lognormal(source, 2);
}

static double lognormal4(random_source *source) {
    return lognormal(source, 4);
}

/* A few terms that are no vector's largest make up each entry, so the integer path rejects all of this. */
static double lognormal8(random_source *source) {
    return lognormal(source, 8);
}

static double random_power_of_two(int64_t index) {
    random_source source = {(uint64_t)index};
    return ldexp(1, (int)random_between(&source, -30, 30));
}

static double inner_scaled(const scalar_place *at, double normal) {
    return at->in_b ? normal / at->weights[at->row] : normal * at->weights[at->col];
}

static double identity(const scalar_place *at) {
    return at->row == at->col && !at->imaginary ? 1 : 0;
}

static double small_rotation(const scalar_place *at, double normal) {
    return at->in_b ? identity(at) + 1e-6 * normal : normal;
}

static double near_identity(const scalar_place *at, double normal) {
    return identity(at) + 1e-13 * normal;
}

static double checkerboard(const scalar_place *at, double normal) {
    return (at->row + at->col) % 2 == 0 ? normal : 0;
}

static double triangular(const scalar_place *at, double normal) {
    return at->row <= at->col ? normal : 0;
}

static double small_imag(const scalar_place *at, double normal) {
    return at->imaginary ? 1e-3 * normal : normal;
}

static double decay(int64_t distance) {
    return exp(-(double)distance / 50);
}

static double decaying(const scalar_place *at, double normal) {
    return normal * at->weights[llabs(at->row - at->col)];
}

/* Each vector has about 24 nonzero entries, at random places. */
static bool is_scattered_entry(int64_t vector, int64_t l, int64_t k) {
    random_source source = {(uint64_t)(vector * k + l)};
    return (random_bits(&source) >> 32) * (uint64_t)k < (uint64_t)24 << 32;
}

static double sparse(const scalar_place *at, double normal) {
    return at->in_b || is_scattered_entry(at->row, at->col, at->k) ? normal : 0;
}

static double sparse_right(const scalar_place *at, double normal) {
    return !at->in_b || is_scattered_entry(at->col, at->row, at->k) ? normal : 0;
}

static double tridiagonal(const scalar_place *at, double normal) {
    return at->in_b || llabs(at->row - at->col) <= 1 ? normal : 0;
}

static double banded(const scalar_place *at, double normal) {
    return at->in_b || llabs(at->row - at->col) <= 200 ? normal : 0;
}

const data_family families[] = {
    {.name = "normal"},
    {.name = "lognormal2", .draw = lognormal2},
    {.name = "lognormal4", .draw = lognormal4},
    {.name = "lognormal8", .draw = lognormal8},
    {.name = "inner-scaled", .shape = inner_scaled, .weight = random_power_of_two},
    {.name = "small-rotation", .shape = small_rotation},
    {.name = "near-identity", .shape = near_identity},
    {.name = "checkerboard", .shape = checkerboard},
    {.name = "triangular", .shape = triangular},
    {.name = "small-imag", .shape = small_imag},
    {.name = "decaying", .shape = decaying, .weight = decay},
    {.name = "sparse", .shape = sparse},
    {.name = "sparse-right", .shape = sparse_right},
    {.name = "tridiagonal", .shape = tridiagonal},
    {.name = "banded", .shape = banded},
    {.name = "update", .beta_is_one = true},
    {.name = "gram", .b_is_a = true},
    {0},
};

/* An entry and its mirror image need the same number. A sum of four uniform ones is nearly normal, and is
 * cheap to make. */
static double symmetric(const scalar_place *at, double normal) {
    random_source source = {
        (uint64_t)(2 * (max64(at->row, at->col) * at->k + min64(at->row, at->col)) + at->imaginary)};
    const uint64_t bits = random_bits(&source);
    const uint64_t other = random_bits(&source);
    return ((double)(int64_t)bits + (double)(int64_t)other + (double)(int64_t)(bits << 32) +
            (double)(int64_t)(other << 32)) *
           0x1p-63;
}

static double hermitian(const scalar_place *at, double normal) {
    return symmetric(at, normal) * (at->imaginary ? (at->row > at->col) - (at->row < at->col) : 1);
}

static double dominant_lower(const scalar_place *at, double normal) {
    return at->row < at->col ? 0 : normal + identity(at) * (2 * (double)at->k + 8);
}

static double dominant_upper(const scalar_place *at, double normal) {
    return at->row > at->col ? 0 : normal + identity(at) * (2 * (double)at->k + 8);
}

const data_family *square_factor_family(const gemm_product *call) {
    static const data_family full[] = {
        [SYMMETRIC] = {.shape = symmetric}, [HERMITIAN] = {.shape = hermitian}};
    static const data_family lower = {.shape = dominant_lower};
    static const data_family upper = {.shape = dominant_upper};
    if (has_triangular_factor(call->routine)) {
        return (call->uplo == GEMM_LOWER) != op_transposes(call->op_a) ? &lower : &upper;
    }
    return &full[describe_routine(call->routine)->a.structure];
}
