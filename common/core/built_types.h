/* The types that the CROSSGEMM_TYPES option chose. The build defines BUILT_TYPES, with a bit for each. */
#ifndef CROSSGEMM_BUILT_TYPES_H
#define CROSSGEMM_BUILT_TYPES_H

#define TYPE_IS_BUILT(type) (((BUILT_TYPES) >> (type)&1) != 0)

#endif
