// gemm_block_product and gemm_block_copy.
#include "tile_check.h"

namespace {

constexpr gemm_order by_cols = GEMM_COL_MAJOR, by_rows = GEMM_ROW_MAJOR;
constexpr int most_threads = 256;

template <class TileA, class TileB, class TileC>
struct product_tiles {
    TileA a;
    TileB b;
    TileC c;
};

template <class Tile>
constexpr int packed_ld = Tile::order == by_cols ? Tile::rows : Tile::cols;

template <class T>
GEMM_DEVICE T narrowed(const double (&parts)[2]) {
    using real = typename gemm_detail::element<T>::scalar;
    if constexpr (std::is_same_v<T, real>) {
        return real(parts[0]);
    } else {
        return {real(parts[0]), real(parts[1])};
    }
}

template <class TileA, class TileB, class TileC, gemm_math Math>
GEMM_KERNEL(most_threads, 1)
void multiply_tiles(product_arguments x) {
    using result = typename TileC::element_type;
    auto &tiles = poisoned_tiles<product_tiles<TileA, TileB, TileC>>();
    gemm_block_copy(tiles.a, x.a, packed_ld<TileA>);
    gemm_block_copy(tiles.b, x.b, packed_ld<TileB>);
    gemm_block_copy(tiles.c, static_cast<const result *>(x.c), packed_ld<TileC>);
    gemm_detail::barrier();
    gemm_block_product<Math>(narrowed<result>(x.terms.alpha), tiles.a, tiles.b,
                             narrowed<result>(x.terms.beta), tiles.c, x.terms.conjugate_a,
                             x.terms.conjugate_b);
    gemm_detail::barrier();
    gemm_block_copy(static_cast<result *>(x.c), packed_ld<TileC>, tiles.c);
}

template <class TileA, class TileB, class TileC, gemm_math Math = GEMM_MATH_DEFAULT>
product_kernel block_kernel() {
    return {multiply_tiles<TileA, TileB, TileC, Math>,
            form_of<TileA>,
            form_of<TileB>,
            form_of<TileC>,
            Math,
            poisoned_bytes<product_tiles<TileA, TileB, TileC>>};
}

product_kernel cooperative_f16() {
    return block_kernel<gemm_tile<gemm_half, 64, 64, by_cols, GEMM_CONGRUOUS>,
                        gemm_tile<gemm_half, 64, 64, by_cols, GEMM_CROSSWISE>,
                        gemm_tile<float, 64, 64, by_cols>>();
}

product_kernel ragged_complex_f64() {
    return block_kernel<gemm_tile<complex_f64, 35, 7, by_rows, GEMM_CROSSWISE>,
                        gemm_tile<complex_f64, 7, 19, by_cols>,
                        gemm_tile<complex_f64, 35, 19, by_cols, GEMM_CONGRUOUS>>();
}

product_kernel ragged_tf32() {
    return block_kernel<gemm_tile<float, 20, 12, by_cols>, gemm_tile<float, 12, 48, by_rows, GEMM_CONGRUOUS>,
                        gemm_tile<float, 20, 48, by_rows>, GEMM_MATH_TF32>();
}

constexpr product_terms general = {{1.25, -0.5}, {-0.75, 2}};

struct copy_arguments {
    const void *from;
    void *whole, *part;
    int64_t from_ld, part_ld, rows, cols;
};

// Loads a matrix, and writes both the whole tile, entry by entry, and the matrix again.
template <class Tile>
GEMM_KERNEL(most_threads, 1)
void copy_through(copy_arguments x) {
    Tile &tile = poisoned_tiles<Tile>();
    gemm_block_copy(tile, x.from, x.from_ld, x.rows, x.cols);
    gemm_detail::barrier();
    GEMM_NO_UNROLL
    for (int i = int(threadIdx.x); i < Tile::rows * Tile::cols; i += int(blockDim.x)) {
        static_cast<typename Tile::element_type *>(x.whole)[i] = tile(i % Tile::rows, i / Tile::rows);
    }
    gemm_block_copy(x.part, x.part_ld, tile, x.rows, x.cols);
}

void check_download(const test_matrix &expected, const char *what, const copy_arguments &x) {
    char *now = expected.download();
    CHECK_THAT(memcmp(now, expected.image, size_t(expected.bytes)) == 0,
               "%s is wrong: %s, %d x %d, ld %d and %d", what, product_name(expected.type), int(x.rows),
               int(x.cols), int(x.from_ld), int(x.part_ld));
    free(now);
    expected.release();
}

// Half of these suit the 16-byte accesses, whatever their size.
test_matrix placed_at_random(matrix_form form, random_source *source) {
    const int length = form.order == by_cols ? form.rows : form.cols;
    if (random_between(source, 0, 1) == 0) {
        return test_matrix(form, 8 - length % 8);
    }
    const int padding = int(random_between(source, 0, 3));
    return test_matrix(form, padding, int(random_between(source, 0, 3)));
}

void check_copies(void (*kernel)(copy_arguments), matrix_form tile, int shared_bytes) {
    random_source source = {5};
    for (int trial = 0; trial < 40; ++trial) {
        const int rows = trial < 4 ? tile.rows : int(random_between(&source, -1, tile.rows + 2));
        const int cols = trial < 4 ? tile.cols : int(random_between(&source, -1, tile.cols + 2));
        const matrix_form form = {tile.type, tile.order, rows < 0 ? 0 : rows, cols < 0 ? 0 : cols};
        const test_matrix from = placed_at_random(form, &source), part = placed_at_random(form, &source);
        const test_matrix whole({tile.type, by_cols, tile.rows, tile.cols});
        from.randomise(random_bits(&source));
        const copy_arguments x = {from.upload(), whole.upload(), part.upload(), from.ld, part.ld, rows, cols};
        const int threads = int(random_log_uniform(&source, most_threads));
        CHECK_OK(gemm_detail::launch(kernel, 1, threads, shared_bytes, nullptr, x));

        const auto size = size_t(element_size(tile.type));
        for (int i = 0; i < tile.rows * tile.cols; ++i) {
            const int row = i % tile.rows, col = i / tile.rows;
            memset(whole.image + whole.at(row, col), 0, size);
            if (row < rows && col < cols) {
                memcpy(whole.image + whole.at(row, col), from.image + from.at(row, col), size);
                memcpy(part.image + part.at(row, col), from.image + from.at(row, col), size);
            }
        }
        check_download(whole, "the tile", x);
        check_download(part, "the copy back", x);
        from.release();
    }
}

template <class Tile>
void check_copies() {
    check_copies(copy_through<Tile>, form_of<Tile>, poisoned_bytes<Tile>);
}

} // namespace

TEST(block_cooperative_f16_64x64x64) {
    check_kernel(cooperative_f16(), 128, general);
}

TEST(block_product_takes_ragged_sizes_of_every_type) {
    check_kernel(ragged_complex_f64(), 128, general);
    check_kernel(ragged_tf32(), 128, general);
    check_kernel(block_kernel<gemm_tile<complex_f32, 9, 21, by_cols>, gemm_tile<complex_f32, 21, 33, by_rows>,
                              gemm_tile<complex_f32, 9, 33, by_rows>>(),
                 128, general);
    // TF32 does not apply to f64, which keeps its own bound.
    check_kernel(
        block_kernel<gemm_tile<double, 96, 5, by_cols, GEMM_CONGRUOUS>, gemm_tile<double, 5, 1, by_cols>,
                     gemm_tile<double, 96, 1, by_cols>, GEMM_MATH_TF32>(),
        128, general);
    check_kernel(block_kernel<gemm_tile<gemm_bf16, 31, 50, by_rows>, gemm_tile<gemm_bf16, 50, 17, by_rows>,
                              gemm_tile<float, 31, 17, by_cols>>(),
                 128, general);
}

TEST(block_product_conjugates_either_operand) {
    for (int which = 1; which < 4; ++which) {
        check_kernel(ragged_complex_f64(), 128, {{1.25, -0.5}, {0, 2}, which % 2 == 1, which / 2 == 1});
    }
}

TEST(block_product_with_beta_zero_does_not_read_c) {
    check_kernel(cooperative_f16(), 128, {{2, 0}, {0, 0}});
    check_kernel(ragged_complex_f64(), 128, {{0, 2}, {0, 0}});
}

TEST(block_product_with_alpha_zero_reads_neither_operand) {
    check_kernel(cooperative_f16(), 128, {{0, 0}, {2, 0}});
    check_kernel(ragged_complex_f64(), 128, {{0, 0}, {0, 0}});
}

TEST(block_product_rounds_to_tf32_on_request) {
    CHECK(f32_product(ragged_tf32(), 128, 1 + 0x3p-12F, 1) == 1 + 0x1p-10);
}

TEST(block_product_takes_any_number_of_threads) {
    const int lanes = lanes_of_device();
    const int counts[] = {lanes, lanes + 1, 3 * lanes, 200, most_threads};
    for (const int threads : counts) {
        check_kernel(cooperative_f16(), threads, general);
        check_kernel(ragged_complex_f64(), threads, general);
    }
}

// The model's blocks have one dimension.
#ifndef MODEL_NAME
TEST(block_product_takes_any_shape_of_block) {
    const product_kernel kernel = cooperative_f16();
    const dim3 shapes[] = {{16, 8}, {4, 4, 8}, {5, 3, 7}, {1, 2, 64}};
    for (const dim3 threads : shapes) {
        check_launch(kernel, general, [&](product_arguments arguments) {
            void *pointers[] = {&arguments};
            return vendor_check(GPU(LaunchKernel)(reinterpret_cast<const void *>(kernel.function), 1, threads,
                                                  pointers, size_t(kernel.shared_bytes), nullptr),
                                "launching a kernel");
        });
    }
}
#endif

TEST(block_copy_takes_any_size_and_alignment) {
    check_copies<gemm_tile<gemm_half, 64, 24, by_cols, GEMM_CONGRUOUS>>();
    check_copies<gemm_tile<gemm_bf16, 9, 21, by_rows, GEMM_CROSSWISE>>();
    check_copies<gemm_tile<gemm_half, 6, 5, by_cols>>();
    check_copies<gemm_tile<float, 13, 7, by_rows>>();
    check_copies<gemm_tile<double, 35, 6, by_cols, GEMM_CONGRUOUS>>();
    check_copies<gemm_tile<complex_f32, 10, 12, by_rows>>();
    check_copies<gemm_tile<complex_f64, 3, 20, by_cols, GEMM_CROSSWISE>>();
}
