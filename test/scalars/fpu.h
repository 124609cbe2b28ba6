/* The states of the FPU that a result must not depend on. State 0 is the default. */
#ifndef CROSSGEMM_TEST_FPU_H
#define CROSSGEMM_TEST_FPU_H

#include "harness.h"

#include <fenv.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum { FPU_STATES = 5, FPU_FLUSHING = 4 };

static inline void set_fpu_state(int state) {
    static const int modes[FPU_STATES] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    CHECK(fesetenv(FE_DFL_ENV) == 0 && fesetround(modes[state]) == 0);
#ifdef __SSE__
    /* Subnormal operands and results become zero, as in a program linked with -ffast-math. */
    _mm_setcsr(_mm_getcsr() | (state == FPU_FLUSHING ? 0x8040U : 0U));
#endif
}

#endif
