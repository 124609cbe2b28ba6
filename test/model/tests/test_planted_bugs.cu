// The model is evidence only if it fails wrong kernels. Each small kernel here passes as written, and must be
// caught once a bug is planted in it.
#include "banks.h"
#include "launch.h"
#include "scalars/device_array.h"
#include <crossgemm/detail/tile.h>

#include <numeric>

using namespace gemm_detail;

namespace {

struct trial {
    double *data;
    bool planted;
};

constexpr int lanes = GEMM_WARP_SIZE, threads = 4 * lanes, entries = 256;

struct outcome {
    gemm_status status;
    std::vector<double> data;
};

// The data starts as 0, 1, 2, ...
outcome run(void (*kernel)(trial), int block, bool planted) {
    std::vector<double> start(entries);
    std::iota(start.begin(), start.end(), 0.0);
    double *data = upload(start.data(), entries);
    CHECK_OK(launch(kernel, 1, block, threads * int(sizeof(double)), nullptr, trial{data, planted}));
    const gemm_status status = gemm_synchronize(nullptr);
    return {status, download_and_free(data, entries)};
}

template <class Expected>
int count_wrong(void (*kernel)(trial), int block, bool planted, int count, Expected expected) {
    const outcome result = run(kernel, block, planted);
    CHECK_OK(result.status);
    int wrong = 0;
    for (int i = 0; i < count; ++i) {
        wrong += result.data[size_t(i)] != expected(i);
    }
    return wrong;
}

template <class Expected>
void check_spoils_the_answer(void (*kernel)(trial), int block, int count, Expected expected) {
    CHECK(count_wrong(kernel, block, false, count, expected) == 0);
    CHECK(count_wrong(kernel, block, true, count, expected) > 0);
}

void check_faults(void (*kernel)(trial), int block, const char *message) {
    CHECK_OK(run(kernel, block, false).status);
    CHECK_FAILS(run(kernel, block, true).status, GEMM_DEVICE_ERROR, message);
}

double *shared_doubles() {
    return static_cast<double *>(dynamic_shared());
}

// RDNA has no matrix instruction for f64.
using atom = std::conditional_t<MODEL_IS_RDNA, f16_atom, f64_atom>;
static_assert(atom::rows == 1, "one_instruction gives each lane one row.");

atom::operand as_operand(double x) {
#if MODEL_IS_RDNA
    return gemm_f32_to_half(float(x), GEMM_ROUND_NEAREST);
#else
    return x;
#endif
}

double entry_of_a(int row, int k) {
    return 1 + row + 17 * k;
}

double entry_of_b(int k, int col) {
    return 2 + 3 * col + k * k;
}

// The bug takes one of the two usual layouts of the sums for the other, as AMD's f32 and f64 invite, and so
// do its two Radeons. A lane's columns are either neighbours, or dealt out in turn.
void one_instruction(trial t) {
    const int lane = int(threadIdx.x), row = atom::lane_row(lane), first_k = atom::lane_k(lane) * atom::depth;
    atom::operand a[1][atom::depth], b[atom::depth];
    for (int d = 0; d < atom::depth; ++d) {
        a[0][d] = as_operand(entry_of_a(row, first_k + d));
        b[d] = as_operand(entry_of_b(first_k + d, atom::lane_col(lane)));
    }
    atom::sum sums[1][atom::sum_cols] = {};
    atom::multiply(sums, a, b);
    const int first = atom::sum_col(lane, 0);
    for (int item = 0; item < atom::sum_cols; ++item) {
        const int mistaken = atom::sum_col(lane, 1) == first + 1
                                 ? (first + item * atom::col_lanes) / atom::sum_cols
                                 : first * atom::sum_cols + item;
        t.data[row * atom::col_lanes + (t.planted ? mistaken : atom::sum_col(lane, item))] = sums[0][item];
    }
}

void reverse(trial t) {
    shared_doubles()[threadIdx.x] = t.data[threadIdx.x];
    if (!t.planted) {
        barrier();
    }
    t.data[threadIdx.x] = shared_doubles()[threads - 1 - threadIdx.x];
}

// The bug is the barrier that keeps a fast wavefront from overwriting what a slow one has yet to read.
void reverse_then_reuse(trial t) {
    shared_doubles()[threadIdx.x] = t.data[threadIdx.x];
    barrier();
    t.data[threadIdx.x] = shared_doubles()[threads - 1 - threadIdx.x];
    if (!t.planted) {
        barrier();
    }
    shared_doubles()[threadIdx.x] = -1;
}

void add_into_shared(trial t) {
    __shared__ double sums[threads];
    if (!t.planted) {
        sums[threadIdx.x] = 0;
    }
    t.data[threadIdx.x] = sums[threadIdx.x] += t.data[threadIdx.x];
}

void store_last_entry(trial t) {
    store_global(uintptr_t(t.data + (t.planted ? entries : entries - 1)), 1.0);
}

void store_last_shared_entry(trial t) {
    store_shared(shared_doubles() + (t.planted ? threads : threads - 1), 1.0);
}

void load_pair(trial t) {
    load_global<packet<double, 2>>(uintptr_t(t.data + (t.planted ? 1 : 2)));
}

void multiply_in_some_lanes(trial t) {
    atom::sum sums[1][atom::sum_cols] = {};
    if (!t.planted || threadIdx.x > 0) {
        atom::multiply(sums, {{as_operand(1)}}, {as_operand(1)});
    }
}

void store_words(trial t) {
    store_shared(static_cast<float *>(dynamic_shared()) + threadIdx.x * (t.planted ? 2 : 1), 1.0F);
}

int64_t cycles_lost(void (*kernel)(trial), bool planted) {
    model_start_counting_banks();
    CHECK_OK(run(kernel, lanes, planted).status);
    return model_stop_counting_banks().lost_cycles;
}

} // namespace

TEST(model_catches_a_wrong_layout) {
    check_spoils_the_answer(one_instruction, lanes, atom::row_lanes * atom::col_lanes, [](int i) {
        double sum = 0;
        for (int k = 0; k < atom::k_lanes * atom::depth; ++k) {
            sum += entry_of_a(i / atom::col_lanes, k) * entry_of_b(k, i % atom::col_lanes);
        }
        return sum;
    });
}

TEST(model_catches_a_missing_barrier) {
    const auto reversed = [](int i) { return threads - 1 - i; };
    check_spoils_the_answer(reverse, threads, threads, reversed);
    check_spoils_the_answer(reverse_then_reuse, threads, threads, reversed);
}

TEST(model_catches_a_read_of_unset_shared_memory) {
    check_spoils_the_answer(add_into_shared, threads, threads, [](int i) { return i; });
}

TEST(model_catches_a_store_out_of_bounds) {
    check_faults(store_last_entry, 1, "store of 8 bytes outside device memory");
    check_faults(store_last_shared_entry, 1, "store of 8 bytes outside shared memory");
}

TEST(model_catches_a_misaligned_load) {
    check_faults(load_pair, 1, "load of 16 bytes misaligned in device memory");
}

TEST(model_catches_a_lane_that_skips_a_matrix_instruction) {
    check_faults(multiply_in_some_lanes, lanes, "lanes reached an instruction that needs all");
}

TEST(model_catches_a_bank_conflict) {
    CHECK(cycles_lost(store_words, false) == 0);
    CHECK(cycles_lost(store_words, true) == lanes / 32);
}

TEST(model_refuses_a_launch_beyond_the_chips_limits) {
    const auto try_launch = [](unsigned blocks, unsigned block, size_t shared_bytes) {
        return vendor_launch<trial>([](trial) {}, blocks, block, shared_bytes, nullptr, {}, false, 1);
    };
    CHECK(try_launch(MODEL_MAX_BLOCKS, MODEL_MAX_THREADS, MODEL_SHARED_BYTES) == modelSuccess);
    CHECK(try_launch(MODEL_MAX_BLOCKS + 1, 1, 0) == modelErrorInvalidConfiguration);
    CHECK(try_launch(1, MODEL_MAX_THREADS + 1, 0) == modelErrorInvalidConfiguration);
    CHECK(try_launch(1, 1, MODEL_SHARED_BYTES + 1) == modelErrorInvalidConfiguration);
    CHECK_OK(gemm_synchronize(nullptr));
}

#if MODEL_ARCH == 1100
static void multiply_in_both_halves(trial t) {
    atom::sum sums[1][atom::sum_cols] = {};
    atom::multiply(sums, {{as_operand(threadIdx.x % (t.planted ? 32 : 16))}}, {as_operand(1)});
}

TEST(model_catches_halves_of_a_wavefront_that_differ) {
    check_faults(multiply_in_both_halves, lanes, "different operands");
}
#endif

#if MODEL_ARCH == 950
// The second copy fills the second half of shared memory, so it must not be among those left in flight.
static void copy_wavefront_through_shared(trial t) {
    constexpr int bytes = 16 * lanes;
    copy_wavefront_async<0>(0, uintptr_t(t.data), 16 * threadIdx.x);
    copy_wavefront_async<bytes>(0, uintptr_t(t.data), 16 * threadIdx.x);
    if (t.planted) {
        wait_wavefront_copies<1>();
    } else {
        wait_wavefront_copies<0>();
    }
    barrier();
    for (unsigned i = threadIdx.x; i < entries; i += lanes) {
        t.data[i] = shared_doubles()[i] + 1;
    }
}

TEST(model_catches_a_short_wait_for_a_wavefronts_copies) {
    check_spoils_the_answer(copy_wavefront_through_shared, lanes, entries, [](int i) { return i + 1; });
}
#endif

#if !MODEL_IS_AMD
static void copy_through_shared(trial t) {
    copy_async<8>(shared_doubles() + threadIdx.x, uintptr_t(t.data + threadIdx.x), true);
    commit_async();
    if (!t.planted) {
        wait_async<0>();
    }
    barrier();
    t.data[threadIdx.x] = shared_doubles()[threadIdx.x];
}

TEST(model_catches_a_missing_wait_for_a_copy) {
    check_spoils_the_answer(copy_through_shared, threads, threads, [](int i) { return i; });
}
#endif
