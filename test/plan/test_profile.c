/* The tuning profile, read into the description of an H100. */
#include "cards.h"
#include "harness.h"
#include "plan/profile.h"
#include "tune/cases.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER "format = 1\ncard = NVIDIA H100 80GB HBM3, 132 units, code for 90\nlibrary = 0.1.0\n"

static tunable_device tuned;

static gemm_status read_into(gemm_device device, const char *bytes, size_t length) {
    char path[] = "/tmp/crossgemm-profile-XXXXXX";
    const int file = mkstemp(path);
    CHECK(file >= 0 && write(file, bytes, length) == (ssize_t)length && close(file) == 0);
    make_tunable(&tuned, &device);
    const gemm_status status = read_profile(path, &tuned);
    unlink(path);
    return status;
}

static gemm_status read_text(const char *text) {
    return read_into(describe_h100(), text, strlen(text));
}

/* The caller frees it. */
static char *printed(const gemm_device *device) {
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    print_profile(file, device);
    CHECK(fclose(file) == 0);
    return text;
}

static double value_of(const char *name) {
    for (int i = 0; i < parameter_count(&tuned.device); ++i) {
        if (strcmp(get_parameter(&tuned.device, i).name, name) == 0) {
            return get_parameter(&tuned.device, i).value;
        }
    }
    fail_test(__FILE__, __LINE__, "there is no %s", name);
}

LABELLED_TEST(the_stored_sample_of_format_1_opens_whole, "host") {
    static const char sample[] = {
#include "format-1.bytes"
    };
    CHECK_OK(read_text(sample));
    int numbers = 0;
    for (const char *line = strstr(sample, "\nrate.") + 1; strcmp(line, "end\n") != 0;
         line = strchr(line, '\n') + 1) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(line, " "), line);
        CHECK_THAT(fabs(value_of(name) / strtod(strchr(line, '=') + 1, NULL) - 1) < 1e-15, "%s", name);
        ++numbers;
    }
    CHECK(numbers > 100);
}

LABELLED_TEST(a_profile_reads_back_as_it_was_printed, "host") {
    const gemm_device cards[] = {
        describe_h100(), describe_amd("MI300X", "gfx942", 304, 64, 4),
        describe_nvidia((nvidia_chip){"Tesla T4", 75, 40, 1.59e9, 320e9, 32}, 64, 4),
        describe_nvidia((nvidia_chip){"RTX 5090", 120, 170, 2.41e9, 1792e9, 64}, 99, 96)};
    for (int card = 0; card < COUNT(cards); ++card) {
        make_tunable(&tuned, &cards[card]);
        tuned.device.barred_methods = 1U << GEMM_METHOD_3M | 1U << GEMM_METHOD_INTEGER;
        for (int i = 0; i < parameter_count(&tuned.device); ++i) {
            set_parameter(&tuned, i, 1 + i % 97);
        }
        char *before = printed(&tuned.device);
        CHECK_OK(read_into(cards[card], before, strlen(before)));
        char *after = printed(&tuned.device);
        CHECK(strcmp(before, after) == 0 && strstr(after, "never = 3m\nnever = integer\n") != NULL);
        CHECK(tuned.device.is_timed && tuned.device.rates.f32 == 2e12);
        free(before);
        free(after);
    }
}

LABELLED_TEST(a_profile_may_be_typed_untidily, "host") {
    CHECK_OK(
        read_text("\xEF\xBB\xBF\r\n  FORMAT=1 \r\n\r\nCard\t= nvidia  h100 80gb hbm3,132 UNITS, code for 90\r"
                  "Library = 9.9\n # Slow.\n Tiled.Start_US =\t+2.5E1  # Mine.\r\nNEVER = Direct\r\n"
                  "Real_F64.Plain.64X64X16=7\r\n End "));
    CHECK(tuned.costs.tiled.start_us == 25 && value_of("real_f64.plain.64x64x16") == 7);
    CHECK(tuned.device.barred_methods == 1U << GEMM_METHOD_DIRECT);
    CHECK(tuned.costs.tiled.hit_us == h100_costs.tiled.hit_us);
}

LABELLED_TEST(numbers_of_a_later_release_are_skipped_and_named, "host") {
    CHECK_OK(read_text(HEADER "tiled.hit = 1\ntiled.start_us = 25\nrate.f4 = -2e9\nend"));
    CHECK(tuned.costs.tiled.start_us == 25 && tuned.costs.tiled.hit_us == h100_costs.tiled.hit_us);
    CHECK(strstr(tuned.device.description, "as unknown: tiled.hit, rate.f4)") != NULL);
    /* The note is no part of the card's name. */
    char *written = printed(&tuned.device);
    CHECK_OK(read_text(written));
    CHECK(strstr(tuned.device.description, "unknown") == NULL);
    free(written);
    char many[2048] = HEADER;
    for (int i = 0; i <= 100; ++i) {
        snprintf(many + strlen(many), sizeof many - strlen(many), i < 100 ? "later.%d = 1\n" : "end", i);
    }
    CHECK_OK(read_text(many));
    CHECK(strstr(tuned.device.description, "later.10 and 89 more)") != NULL);
}

LABELLED_TEST(a_bad_profile_is_refused_with_its_cause_and_line, "host") {
    static const char *const faults[][2] = {
        {"", "is empty"},
        {"hello\n", "line 1: \"format = ...\" must come here"},
        {"format = one\n", "line 1: format = \"one\", must be 1"},
        {"\r\n\r\nformat = 1\r\ncard = Tesla T4\r\n",
         "line 4: it is for another card, \"Tesla T4\"; this is \"NVIDIA H100"},
        {HEADER "tiled.hit_us = 0.2", "line 4: it is cut short"},
        {HEADER "end\nrate.i8 = 1\n", "line 5: nothing may follow"},
        {"\xEF\xBB\xBF", "is empty"},
        {HEADER "nevr = integer\nend", "line 4: \"nevr\" is not one of"},
        {HEADER " = 1\nend", "line 4: \"\" is not one of"},
        {HEADER "rate.i8 = 1\nRATE.I8 = 1\nend", "line 5: rate.i8 is given twice"},
        {HEADER "rate.i8\nend", "line 4: rate.i8 = \"\", must be a number"},
        {HEADER "rate.i8 = 1,5\nend", "\"1,5\", must be a number from 0.0001 to 100000"},
        {HEADER "rate.i8 = 1 5\nend", "must be a number"},
        {HEADER "rate.bytes = 0\nend", "must be a number"},
        {HEADER "rate.bytes = -1\nend", "must be a number"},
        {HEADER "rate.bytes = nan\nend", "must be a number"},
        {HEADER "rate.bytes = 1e999\nend", "must be a number"},
        {HEADER "real_f64.plain.64x64x16 = 0.2\nend", "must be a number from 1 to 100"},
        {HEADER "never = cpu\nend", "line 4: never = \"cpu\", must be"}};
    for (int i = 0; i < COUNT(faults); ++i) {
        CHECK_FAILS(read_text(faults[i][0]), GEMM_INVALID_ARGUMENT, faults[i][1]);
    }
    CHECK_FAILS(read_text("format = 2\nanything"), GEMM_NOT_SUPPORTED,
                "line 1: format 2 needs a newer crossgemm");
    CHECK_FAILS(read_text(HEADER "never = tiled\nend"), GEMM_NOT_SUPPORTED,
                "line 4: the tiled method gave a wrong");
    static const char zeros[(64 << 10) + 1];
    CHECK_FAILS(read_into(describe_h100(), zeros, sizeof zeros - 1), GEMM_INVALID_ARGUMENT,
                "line 1: it holds a NUL");
    CHECK_FAILS(read_into(describe_h100(), zeros, sizeof zeros), GEMM_INVALID_ARGUMENT, "too large");
    CHECK_FAILS(read_profile("/tmp", &tuned), GEMM_INVALID_ARGUMENT, "cannot be read: Is a directory");
    CHECK_FAILS(read_profile("", &tuned), GEMM_INVALID_ARGUMENT, "cannot be opened: No such file");
}

LABELLED_TEST(a_barred_method_is_not_planned_even_by_force, "host") {
    static _Alignas(256) char addresses[256];
    const case_limits limits = {{addresses, addresses + 16, addresses + 32}, 1 << 30, 1e12};
    const gemm_device h100 = describe_h100();
    for (gemm_method barred = GEMM_METHOD_DIRECT; barred <= GEMM_METHOD_INTEGER; ++barred) {
        char text[256];
        snprintf(text, sizeof text, HEADER "never = %s\nend", method_name(barred));
        CHECK_OK(read_text(text));
        random_source source = {3};
        int avoided = 0;
        for (int i = 0; i < 200; ++i) {
            const gemm_product product = tuning_case(&product_kinds[i % KINDS], &limits, &h100, &source);
            const gemm_problem problem = problem_of_case(&product, &h100);
            plan_settings settings = settings_for(&product_kinds[i % KINDS]);
            settings.forced_method = i / KINDS % 2 == 0 ? barred : GEMM_METHOD_NONE;
            const gemm_plan plan = plan_product(&problem, &tuned.device, &settings);
            CHECK(plan.method != barred && isfinite(plan.seconds));
            avoided += plan_product(&problem, &h100, &settings).method == barred;
        }
        CHECK(avoided > 0);
    }
}
