#include "fault.h"

#include "lanes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool pending;
static bool lost;
static int work_left = -1;
static char text[256];

void model_fault(const char *format, ...) {
    if (!pending) {
        pending = true;
        const int used = snprintf(text, sizeof text, "block %u, thread %u: ", blockIdx.x, threadIdx.x);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
        va_end(arguments);
    }
}

bool model_take_fault(void) {
    const bool taken = pending;
    pending = lost;
    return taken;
}

const char *model_fault_text(void) {
    return text;
}

static const char *planted;

void model_plant(const char *what) {
    planted = what;
}

bool model_has_planted(const char *what) {
    return planted != NULL && strcmp(planted, what) == 0;
}

void model_lose_device_after(int count) {
    work_left = count;
    pending = lost = false;
}

bool model_device_works(void) {
    if (work_left == 0) {
        lost = true;
        model_fault("the device was lost");
    }
    work_left -= work_left > 0;
    return !lost;
}
