/* The epilogue: C = alpha sum + beta C, with BLAS's rules for an alpha or beta of 0. Every method ends here,
 * so this file is both C and C++. Compiled as C, it computes in double.
 *
 * Every fused multiply-add is written out, so that no compiler has a choice: docs/accuracy.md promises
 * exactly these roundings for GEMM_MATH_REPRODUCIBLE.
 *
 * An entry has `parts` real numbers. A real alpha or beta has a second part of 0. */
#ifndef CROSSGEMM_EPILOGUE_H
#define CROSSGEMM_EPILOGUE_H

#include <crossgemm.h>
#include <math.h>

#ifdef __cplusplus
#define EPILOGUE_FUNCTION                                                                                    \
    template <class epilogue_real>                                                                           \
    GEMM_DEVICE
#else
typedef double epilogue_real;
#define EPILOGUE_FUNCTION static inline
#endif

/* With beta = 0, C may hold anything and must not be read. */
EPILOGUE_FUNCTION bool epilogue_reads_c(const epilogue_real beta[2]) {
    return beta[0] != 0 || beta[1] != 0;
}

/* Adds i Im(factor) entry. A real factor skips this, so an infinite part cannot make the other NaN. */
EPILOGUE_FUNCTION void add_imaginary_multiple(const epilogue_real factor[2], int parts,
                                              const epilogue_real *entry, epilogue_real *sum) {
    if (parts == 2 && factor[1] != 0) {
        sum[0] = fma(-factor[1], entry[1], sum[0]);
        sum[1] = fma(factor[1], entry[0], sum[1]);
    }
}

/* With alpha = 0, the sums may be anything, even NaN, and must be discarded. */
EPILOGUE_FUNCTION bool epilogue_uses_sums(const epilogue_real alpha[2]) {
    return alpha[0] != 0 || alpha[1] != 0;
}

/* Scales `sum` by alpha. `uses_sums` is epilogue_uses_sums(alpha): pass a constant where it is known. */
EPILOGUE_FUNCTION void apply_alpha(const epilogue_real alpha[2], const epilogue_real beta[2], bool uses_sums,
                                   int parts, epilogue_real *sum) {
    /* Only -0 can be added to beta C without changing the sign of a zero. */
    const epilogue_real nothing = epilogue_reads_c(beta) ? -0.0F : 0.0F;
    epilogue_real product[2] = {alpha[0] * sum[0], alpha[0] * sum[parts - 1]};
    add_imaginary_multiple(alpha, parts, sum, product);
    sum[0] = uses_sums ? product[0] : nothing;
    if (parts == 2) {
        sum[1] = uses_sums ? product[1] : nothing;
    }
}

/* Call this after apply_alpha. If beta is 0, either skip it or pass an `old` of 0. */
EPILOGUE_FUNCTION void add_beta_c(const epilogue_real beta[2], int parts, const epilogue_real *old,
                                  epilogue_real *sum) {
    sum[0] = fma(beta[0], old[0], sum[0]);
    if (parts == 2) {
        sum[1] = fma(beta[0], old[1], sum[1]);
    }
    add_imaginary_multiple(beta, parts, old, sum);
}

#endif
