#include "fault.h"

#include "lanes.h"

#include <stdarg.h>
#include <stdio.h>

static bool pending;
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
    pending = false;
    return taken;
}

const char *model_fault_text(void) {
    return text;
}
