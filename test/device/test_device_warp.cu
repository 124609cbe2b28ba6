// gemm_warp_product. In nt, A is column-major and B row-major; in tn, the reverse. nh and ct are nt with B or
// A conjugated. Sizes are m x n x k.
#include "tile_check.h"

#ifdef MODEL_NAME
#include "banks.h"
#endif

namespace {

constexpr gemm_order nt = GEMM_COL_MAJOR, tn = GEMM_ROW_MAJOR; // A's order
constexpr product_terms nh = {{1, 0}, {0, 0}, false, true}, ct = {{1, 0}, {0, 0}, true, false},
                        both_conjugated = {{1, 0}, {0, 0}, true, true};

template <class TileA, class TileB>
struct operand_tiles {
    TileA a;
    TileB b;
};

// Entry by entry, so that these tests do not rest on gemm_block_copy.
template <class Tile>
GEMM_DEVICE void fill(Tile &tile, const void *matrix) {
    GEMM_NO_UNROLL
    for (int i = int(threadIdx.x); i < Tile::rows * Tile::cols; i += GEMM_WARP_SIZE) {
        auto &entry = Tile::order == GEMM_COL_MAJOR ? tile(i % Tile::rows, i / Tile::rows)
                                                    : tile(i / Tile::cols, i % Tile::cols);
        entry = static_cast<const typename Tile::element_type *>(matrix)[i];
    }
}

// One warp makes each M x N piece of a row-major C in turn, and asks for a border of pieces outside it too.
// If the lanes hold more or fewer entries than C has, its first entry becomes NaN.
template <class TileA, class TileB, int M, int N, gemm_math Math>
GEMM_KERNEL(GEMM_WARP_SIZE, 1)
void multiply_pieces(product_arguments x) {
    using product = gemm_warp_product<TileA, TileB, M, N, Math>;
    using result = typename product::result_type;
    auto &tiles = poisoned_tiles<operand_tiles<TileA, TileB>>();
    fill(tiles.a, x.a);
    fill(tiles.b, x.b);
    gemm_detail::barrier();

    constexpr int across = (TileB::cols + N - 1) / N + 2, down = (TileA::rows + M - 1) / M + 2;
    uint32_t held = 0;
    GEMM_NO_UNROLL
    for (int piece = 0; piece < down * across; ++piece) {
        product sums(piece / across - 1, piece % across - 1);
        sums.add(tiles.a, tiles.b, x.terms.conjugate_a, x.terms.conjugate_b);
        sums.for_each([&](int row, int col, result value) {
            static_cast<result *>(x.c)[row * TileB::cols + col] = value;
            ++held;
        });
    }
    for (int mask = 1; mask < GEMM_WARP_SIZE; mask *= 2) {
        held += gemm_detail::shuffle_xor(held, mask);
    }
    gemm_detail::barrier();
    if (held != TileA::rows * TileB::cols && threadIdx.x == 0) {
        memset(x.c, guard, sizeof(result));
    }
}

template <class T, gemm_layout Layout, gemm_order OrderA, int M, int N, int K,
          gemm_math Math = GEMM_MATH_DEFAULT, int PieceM = M, int PieceN = N>
product_kernel warp_kernel() {
    using tile_a = gemm_tile<T, M, K, OrderA, Layout>;
    using tile_b = gemm_tile<T, K, N, OrderA == nt ? GEMM_ROW_MAJOR : GEMM_COL_MAJOR, Layout>;
    return {multiply_pieces<tile_a, tile_b, PieceM, PieceN, Math>,
            form_of<tile_a>,
            form_of<tile_b>,
            {result_type(type_of<T>), GEMM_ROW_MAJOR, M, N},
            Math,
            poisoned_bytes<operand_tiles<tile_a, tile_b>>};
}

template <class T, gemm_layout Layout, gemm_order OrderA, int M, int N, int K,
          gemm_math Math = GEMM_MATH_DEFAULT>
void check_warp(product_terms terms = {}) {
    check_kernel(warp_kernel<T, Layout, OrderA, M, N, K, Math>(), lanes_of_device(), terms);
}

template <gemm_layout Layout, gemm_order OrderA, int M, int N, int K>
void check_f64(product_terms terms = {}) {
    check_warp<complex_f64, Layout, OrderA, M, N, K>(terms);
}

template <gemm_layout Layout, gemm_order OrderA, int M, int N, int K>
void check_tf32(product_terms terms = {}) {
    check_warp<complex_f32, Layout, OrderA, M, N, K, GEMM_MATH_TF32>(terms);
}

template <class T, int K, gemm_math Math = GEMM_MATH_DEFAULT>
void check_layouts() {
    check_warp<T, GEMM_CONGRUOUS, nt, 32, 32, K, Math>(both_conjugated);
    check_warp<T, GEMM_PLAIN, nt, 32, 32, K, Math>();
    check_warp<T, GEMM_CROSSWISE, tn, 32, 32, K, Math>(both_conjugated);
    check_warp<T, GEMM_PLAIN, tn, 32, 32, K, Math>();
}

template <class T, gemm_layout Layout, gemm_order OrderA, int M, int N, int K, int PieceM, int PieceN>
void check_pieces() {
    check_kernel(warp_kernel<T, Layout, OrderA, M, N, K, GEMM_MATH_DEFAULT, PieceM, PieceN>(),
                 lanes_of_device());
}

} // namespace

// clang-format off
TEST(warp_complex_f64_congruous_nt_8x8x4) { check_f64<GEMM_CONGRUOUS, nt, 8, 8, 4>(); }
TEST(warp_complex_f64_congruous_nt_16x16x4) { check_f64<GEMM_CONGRUOUS, nt, 16, 16, 4>(); }
TEST(warp_complex_f64_congruous_nt_16x32x4) { check_f64<GEMM_CONGRUOUS, nt, 16, 32, 4>(); }
TEST(warp_complex_f64_congruous_nt_32x16x4) { check_f64<GEMM_CONGRUOUS, nt, 32, 16, 4>(); }
TEST(warp_complex_f64_congruous_nt_32x32x4) { check_f64<GEMM_CONGRUOUS, nt, 32, 32, 4>(); }
TEST(warp_complex_f64_congruous_nh_32x32x4) { check_f64<GEMM_CONGRUOUS, nt, 32, 32, 4>(nh); }
TEST(warp_complex_f64_congruous_ct_32x32x4) { check_f64<GEMM_CONGRUOUS, nt, 32, 32, 4>(ct); }
TEST(warp_complex_f64_crosswise_tn_8x8x4) { check_f64<GEMM_CROSSWISE, tn, 8, 8, 4>(); }
TEST(warp_complex_f64_crosswise_tn_16x16x4) { check_f64<GEMM_CROSSWISE, tn, 16, 16, 4>(); }
TEST(warp_complex_f64_plain_tn_32x32x8) { check_f64<GEMM_PLAIN, tn, 32, 32, 8>(); }
TEST(warp_complex_f64_plain_nt_32x32x8) { check_f64<GEMM_PLAIN, nt, 32, 32, 8>(); }
TEST(warp_complex_tf32_congruous_nt_16x16x8) { check_tf32<GEMM_CONGRUOUS, nt, 16, 16, 8>(); }
TEST(warp_complex_tf32_congruous_nt_16x16x16) { check_tf32<GEMM_CONGRUOUS, nt, 16, 16, 16>(); }
TEST(warp_complex_tf32_congruous_nt_16x32x8) { check_tf32<GEMM_CONGRUOUS, nt, 16, 32, 8>(); }
TEST(warp_complex_tf32_congruous_nt_32x16x8) { check_tf32<GEMM_CONGRUOUS, nt, 32, 16, 8>(); }
TEST(warp_complex_tf32_congruous_nt_32x32x8) { check_tf32<GEMM_CONGRUOUS, nt, 32, 32, 8>(); }
TEST(warp_complex_tf32_congruous_nh_32x32x8) { check_tf32<GEMM_CONGRUOUS, nt, 32, 32, 8>(nh); }
TEST(warp_complex_tf32_congruous_ct_32x32x8) { check_tf32<GEMM_CONGRUOUS, nt, 32, 32, 8>(ct); }
TEST(warp_complex_tf32_crosswise_tn_16x16x8) { check_tf32<GEMM_CROSSWISE, tn, 16, 16, 8>(); }
TEST(warp_complex_tf32_crosswise_tn_16x16x16) { check_tf32<GEMM_CROSSWISE, tn, 16, 16, 16>(); }
TEST(warp_complex_tf32_crosswise_tn_32x32x8) { check_tf32<GEMM_CROSSWISE, tn, 32, 32, 8>(); }
TEST(warp_complex_tf32_crosswise_tn_32x64x8) { check_tf32<GEMM_CROSSWISE, tn, 32, 64, 8>(); }
TEST(warp_complex_tf32_crosswise_tn_64x32x8) { check_tf32<GEMM_CROSSWISE, tn, 64, 32, 8>(); }

// docs/device.md counts these kernels' bank conflicts.
TEST(warp_layouts_complex_f64) { check_layouts<complex_f64, 8>(); }
TEST(warp_layouts_complex_tf32) { check_layouts<complex_f32, 16, GEMM_MATH_TF32>(); }
TEST(warp_layouts_f64) { check_layouts<double, 16>(); }
TEST(warp_layouts_f32) { check_layouts<float, 32>(); }
TEST(warp_layouts_f16) { check_layouts<gemm_half, 64>(); }
// clang-format on

TEST(warp_pads_tiles_smaller_than_the_instruction) {
    check_warp<complex_f64, GEMM_CROSSWISE, tn, 1, 1, 1>(ct);
    check_warp<complex_f32, GEMM_CONGRUOUS, nt, 3, 5, 2>(nh);
    check_warp<double, GEMM_PLAIN, nt, 7, 2, 3>();
    check_warp<gemm_half, GEMM_PLAIN, tn, 2, 4, 3>();
    check_warp<gemm_bf16, GEMM_CROSSWISE, tn, 16, 16, 8>();
}

TEST(warp_takes_sizes_that_are_no_power_of_two) {
    check_warp<float, GEMM_CONGRUOUS, nt, 48, 24, 24, GEMM_MATH_TF32>();
    check_warp<gemm_bf16, GEMM_CONGRUOUS, nt, 17, 41, 19>();
    check_warp<gemm_half, GEMM_CROSSWISE, tn, 48, 24, 80>();
}

TEST(warp_pieces_cover_the_product_once) {
    check_pieces<gemm_bf16, GEMM_CONGRUOUS, nt, 64, 96, 32, 32, 16>();
    check_pieces<double, GEMM_CONGRUOUS, nt, 96, 48, 8, 48, 24>();
    check_pieces<complex_f32, GEMM_CROSSWISE, tn, 48, 24, 8, 24, 12>();
    check_pieces<float, GEMM_PLAIN, nt, 37, 21, 9, 16, 5>();
}

TEST(warp_tf32_rounds_inputs_to_nearest) {
    const product_kernel kernel = warp_kernel<float, GEMM_CONGRUOUS, nt, 48, 24, 24, GEMM_MATH_TF32>();
    CHECK(f32_product(kernel, lanes_of_device(), 1 + 0x3p-12F, 1) == 1 + 0x1p-10);
    CHECK(f32_product(kernel, lanes_of_device(), 1, 1 + 0x3p-12F) == 1 + 0x1p-10);
    CHECK(f32_product(kernel, lanes_of_device(), 1 + 0x1p-12F, 1) == 1);
}

TEST(warp_f32_keeps_its_accuracy_by_default) {
    const product_kernel kernel = warp_kernel<float, GEMM_CONGRUOUS, nt, 32, 32, 32>();
    CHECK(f32_product(kernel, lanes_of_device(), 3.14F, 3.14F) == double(3.14F * 3.14F));
}

#ifdef MODEL_NAME
static bank_count count_banks(const product_kernel &kernel) {
    model_start_counting_banks();
    check_kernel(kernel, lanes_of_device());
    return model_stop_counting_banks();
}

TEST(warp_reads_swizzled_tiles_without_bank_conflicts) {
    const product_kernel swizzled[] = {
        warp_kernel<complex_f64, GEMM_CONGRUOUS, nt, 32, 32, 8>(),
        warp_kernel<complex_f64, GEMM_CROSSWISE, tn, 32, 32, 8>(),
        warp_kernel<complex_f32, GEMM_CONGRUOUS, nt, 32, 32, 16, GEMM_MATH_TF32>(),
        warp_kernel<complex_f32, GEMM_CROSSWISE, tn, 32, 32, 16, GEMM_MATH_TF32>(),
        warp_kernel<double, GEMM_CONGRUOUS, nt, 32, 32, 16>(),
        warp_kernel<double, GEMM_CROSSWISE, tn, 32, 32, 16>(),
        warp_kernel<float, GEMM_CROSSWISE, tn, 32, 32, 32>(),
        warp_kernel<gemm_half, GEMM_CROSSWISE, tn, 32, 32, 64>()};
    for (int i = 0; i < COUNT(swizzled); ++i) {
        const bank_count count = count_banks(swizzled[i]);
        CHECK_THAT(count.instructions > 0 && count.lost_cycles == 0, "case %d loses %d cycles in %d reads", i,
                   int(count.lost_cycles), int(count.instructions));
    }
    CHECK(count_banks(warp_kernel<complex_f64, GEMM_PLAIN, tn, 32, 32, 8>()).lost_cycles > 0);
}
#endif
