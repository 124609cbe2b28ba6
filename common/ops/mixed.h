/* The product of a real and a complex matrix. */
#ifndef CROSSGEMM_OPS_MIXED_H
#define CROSSGEMM_OPS_MIXED_H

#include "call.h"

/* Takes a plain product in which one factor's view has a real type, and all else is complex. Gives a plain
 * real product of twice the width if the arrays can be seen as one, and otherwise a call that makes copies.
 */
normalised_call mixed_call(normalised_call call);

#endif
