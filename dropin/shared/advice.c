/* The report's advice. It is about whatever took most time and could be changed. */
#include "summary.h"

#include <math.h>

/* Less than this share of the time is not worth the user's trouble. */
#define LEAST_SHARE 0.1

static const char *const remedies[VERDICTS] = {
    [TOO_SMALL] = "were too small to gain. Batch them, or join them into larger products.",
    [NO_CLEAR_GAIN] =
        "would not clearly gain. If normwise accuracy will do, try --math normwise --tolerance X.",
    [NO_TIMINGS] = "might gain once this GPU has been timed. Run crossgemm-tune, and set CROSSGEMM_PROFILE.",
    [PEDANTIC] = "ask for pedantic arithmetic. Turn that off in the program, if it can do without.",
    [EMULATED] = "allow the vendor to emulate. Turn that off, and compare the times.",
    [SHARE_OF_DEVICE] = "had only a share of the GPU. Use the primary context, with all multiprocessors.",
    [HOST_MEMORY] = "had arrays outside the GPU's memory. Move those there.",
    [MEMORY_SHORT] = "lacked workspace. Leave more of the GPU's memory free, or raise --workspace.",
    [CAPTURED] =
        "lacked workspace for their graphs. Leave more of the GPU's memory free, or raise --workspace."};

static bool has_many_native_tiles(const process_record *record) {
    for (const routine_record *routine = record->routines; routine < record->routines + record->routine_count;
         ++routine) {
        if (routine->tiles > 0 && 4 * routine->native_tiles >= routine->tiles) {
            return true;
        }
    }
    return false;
}

static bool is_normwise(const process_record *record) {
    return record->math == GEMM_MATH_NORMWISE || record->math == GEMM_MATH_REPRODUCIBLE;
}

/* Gives TAKEN if there is no remedy for any of the calls that were passed on. */
static route_verdict costliest_with_a_remedy(const summary *sums) {
    route_verdict costliest = TAKEN;
    for (route_verdict verdict = TAKEN; verdict < VERDICTS; ++verdict) {
        const bool has_remedy =
            remedies[verdict] != NULL && !(verdict == NO_CLEAR_GAIN && is_normwise(sums->record));
        if (has_remedy &&
            (costliest == TAKEN || sums->seconds_by_verdict[verdict] > sums->seconds_by_verdict[costliest])) {
            costliest = verdict;
        }
    }
    return costliest;
}

static const char *costliest_solver(const summary *sums) {
    const shape_summary *sum = sums->shapes;
    while (sum->shape->verdict != SOLVER_ROUTINE) {
        ++sum;
    }
    return sum->shape->routine;
}

void advise(FILE *to, const summary *sums) {
    const route_verdict verdict = costliest_with_a_remedy(sums);
    const double remediable = verdict != TAKEN ? sums->seconds_by_verdict[verdict] : 0;
    const double least = LEAST_SHARE * fmax(sums->seconds, sums->elapsed_seconds - sums->trial_seconds);
    if (sums->saved_seconds < -least && sums->record->math != GEMM_MATH_REPRODUCIBLE) {
        fputs("The vendor seems faster on the calls that were taken. Time a plain run, and compare.", to);
    } else if (!is_normwise(sums->record) && has_many_native_tiles(sums->record) &&
               sums->taken_seconds >= remediable) {
        fputs(
            "Many tiles went native. --math normwise (CROSSGEMM_MATH=normwise) keeps all finite data on the "
            "integer path. Its errors are bounded relative to the norms of an entry's row and column, so "
            "entries far smaller than those lose relative accuracy.",
            to);
    } else if (sums->seconds < least) {
        fputs("Over nine tenths of the time went elsewhere, so faster products cannot help much. Profile the "
              "rest of the program.",
              to);
    } else if (remediable > least && remediable >= sums->solver_seconds) {
        fprintf(to, "%.3g s went to calls that %s", remediable, remedies[verdict]);
    } else if (sums->solver_seconds > least) {
        fprintf(to,
                "%.3g s went to solver routines, above all %s. No setting speeds those up; a method that is "
                "made of large products would gain.",
                sums->solver_seconds, costliest_solver(sums));
    } else if (sums->taken_seconds > sums->passed_on_seconds) {
        fputs("Nothing needs changing: most of the time is in calls that crossgemm takes already.", to);
    } else {
        fputs("No setting is likely to help. The reasons are listed with each routine.", to);
    }
}
