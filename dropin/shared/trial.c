/* When the vendor gets a trial, and the memory that it writes to. timing.h says what a trial is. */
#include "gpu_driver.h"
#include "services.h"

/* A shape matters once the vendor would have spent this long on it, and this share of what it would on all.
 */
#define LEAST_SECONDS 1e-3
#define LEAST_SHARE 0.01
/* All trials together take about this long at most, and this share of the time since the first call. */
#define BUDGET_SECONDS 1.0
#define BUDGET_SHARE 0.02
/* A call that keeps the host busy for longer than this, and this share of its estimate, may have loaded a
 * kernel. */
#define LAUNCH_SECONDS 1e-4
#define LAUNCH_SHARE 0.02

/* A long trial lasts about this long, and is for a shape on which the vendor would have spent twice as long.
 * Its calls must be long enough to keep the GPU busy, and all calls together must do so for this share of the
 * time. */
#define LONG_TRIAL_SECONDS 0.3
#define LEAST_BUSY_SHARE 0.5

/* A shape gets another trial whenever its calls have grown by this factor. */
enum { GROWTH_BETWEEN_TRIALS = 16 };

/* The record's lock guards these. Both are sums of estimates, since the true times come later. */
static double all_estimated_seconds, spent_seconds;

static bool would_keep_gpu_busy(const shape_record *times, double estimate, double elapsed) {
    return times->estimated_seconds >= 2 * LONG_TRIAL_SECONDS && estimate >= LEAST_SECONDS &&
           all_estimated_seconds >= LEAST_BUSY_SHARE * elapsed;
}

/* Notes the estimate, and gives the number of warm runs that are due. That is 0 or 1, but for a long trial.
 */
static int runs_due(shape_record *times, double estimate, bool is_possible) {
    const process_record *record = open_record();
    times->estimated_seconds += estimate;
    all_estimated_seconds += estimate;
    const double elapsed = record->latest_time - record->first_call_time;
    const double budget = BUDGET_SECONDS + BUDGET_SHARE * elapsed - spent_seconds;
    const bool matters = is_possible && times->shape.type != NOT_SET &&
                         times->estimated_seconds >= LEAST_SECONDS &&
                         times->estimated_seconds >= LEAST_SHARE * all_estimated_seconds;
    const bool is_time = times->calls >= times->calls_at_next_trial;
    int runs = matters && is_time && estimate <= budget;
    if (matters && (is_time || !times->has_had_long_trial) && would_keep_gpu_busy(times, estimate, elapsed) &&
        estimate < LONG_TRIAL_SECONDS && LONG_TRIAL_SECONDS + estimate <= budget) {
        runs = 1 + (int)(LONG_TRIAL_SECONDS / estimate);
        times->has_had_long_trial = true;
    }
    if (runs > 0) {
        times->calls_at_next_trial = GROWTH_BETWEEN_TRIALS * times->calls;
    }
    close_record();
    return runs;
}

static void spend(double seconds) {
    open_record();
    spent_seconds += seconds;
    close_record();
}

/* From C's first entry to its last. */
static size_t output_bytes(const gemm_product *x) {
    const operand_description *c = &describe_routine(x->routine)->c;
    const int64_t entries =
        (x->batch - 1) * x->stride_c + (stored_extent(x, c, true) - 1) * x->ldc + stored_extent(x, c, false);
    return (size_t)(entries * element_size(result_type(x->type)));
}

/* Scratch memory has the limits that the products' workspace has, and goes back in stream order. */
static bool make_scratch(vendor_trial *trial, const gpu_driver *driver, void *stream, const gemm_product *x) {
    /* The vendor chooses its kernel by the arrays' alignment too. */
    const size_t offset = (uintptr_t)x->c % 256;
    const size_t bytes = output_bytes(x);
    const int64_t limit_mib = dropin_settings()->workspace_mib;
    size_t free_bytes;
    size_t total_bytes;
    if ((limit_mib != NOT_SET && bytes > (size_t)limit_mib << 20) ||
        driver->memory_info(&free_bytes, &total_bytes) != 0 || bytes > free_bytes / 10 ||
        driver->allocate(&trial->scratch, offset + bytes, stream) != 0) {
        return false;
    }
    trial->output = (void *)(uintptr_t)(trial->scratch + offset); // NOLINT: CUDA gives addresses as numbers
    /* A GPU's speed depends on its data, and TRSM's data is in C. A batch's matrices may lie in several
     * allocations, though, with nothing between them to read. */
    if (has_triangular_factor(x->routine) && x->batch == 1) {
        driver->copy(trial->scratch + offset, (uintptr_t)x->c, bytes, stream);
    }
    return true;
}

static void start_run(vendor_trial *trial, vendor_kind vendor, void *stream) {
    dropin_start_stopwatch(&trial->watch, vendor, stream, false);
    spend(trial->estimate);
    trial->start_time = read_clock();
}

bool dropin_start_trial(vendor_trial *trial, const stopwatch *timed, shape_record *times,
                        const gemm_product *x, double estimate) {
    /* A factorisation has overwritten the input that the vendor would need. */
    const bool is_possible = !is_from_lapack(x->routine) && timed->events != NULL &&
                             (x->flags & GEMM_POINTER_TABLES) == 0 && x->stride_c >= 0;
    const int runs = runs_due(times, estimate, is_possible);
    if (runs == 0) {
        return false;
    }
    *trial = (vendor_trial){.times = times, .estimate = estimate, .runs_left = runs - 1};
    const gpu_driver *driver = find_gpu_driver(timed->vendor);
    const double start_time = read_clock();
    const int mode = relax_capture_mode(driver);
    const bool has_scratch = make_scratch(trial, driver, timed->stream, x);
    restore_capture_mode(driver, mode);
    spend(read_clock() - start_time);
    if (has_scratch) {
        start_run(trial, timed->vendor, timed->stream);
    }
    return has_scratch;
}

/* Says what the run that has just been made was, and counts it. */
static run_kind count_run(vendor_trial *trial) {
    const bool took_long = read_clock() - trial->start_time > LAUNCH_SECONDS + LAUNCH_SHARE * trial->estimate;
    if (trial->runs++ == 0 && took_long) {
        return COLD_RUN;
    }
    if (!trial->is_warm) {
        trial->is_warm = true;
        return WARM_RUN;
    }
    return --trial->runs_left > 0 ? IGNORED_RUN : SUSTAINED_RUN;
}

bool dropin_continue_trial(vendor_trial *trial, bool has_succeeded) {
    const vendor_kind vendor = trial->watch.vendor;
    void *stream = trial->watch.stream;
    stop_trial_stopwatch(&trial->watch, trial->times, has_succeeded ? count_run(trial) : IGNORED_RUN);
    if (has_succeeded && (!trial->is_warm || trial->runs_left > 0)) {
        start_run(trial, vendor, stream);
        return true;
    }
    const gpu_driver *driver = find_gpu_driver(vendor);
    const int mode = relax_capture_mode(driver);
    driver->deallocate(trial->scratch, stream);
    restore_capture_mode(driver, mode);
    return false;
}
