/* It is built without fast math, and linked to libraries that were built with it. */
#include <crossgemm.h>
#include <math.h>

int main(void) {
    const volatile float smallest_normal = 0x1p-126F;
    const float a[] = {0x1p-130F, NAN};
    const float b = 0x1p60F;
    const float one = 1;
    const float zero = 0;
    float c[] = {NAN, 1};
    return smallest_normal / 2 == 0 ||
           gemm_real_f32(NULL, GEMM_COL_MAJOR, GEMM_NO_TRANS, GEMM_NO_TRANS, 2, 1, 1, &one, a, 2, &b, 1,
                         &zero, c, 2) != GEMM_SUCCESS ||
           c[0] != 0x1p-70F || !isnan(c[1]);
}
