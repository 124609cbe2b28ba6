/* The public structs that can grow. Each starts with its size, as the caller's header had it. */
#ifndef CROSSGEMM_EXTENSIBLE_H
#define CROSSGEMM_EXTENSIBLE_H

#include <crossgemm.h>

/* `first_size` is the struct's size in the release that introduced it. */
typedef struct {
    const char *name;
    size_t first_size, size;
} struct_versions;

/* Declares the versions of a struct whose first release ended with `last_field`. */
#define VERSIONS_OF(name, type, last_field)                                                                  \
    { name, offsetof(type, last_field) + sizeof((type *)0)->last_field, sizeof(type) }

gemm_status check_extensible(const struct_versions *versions, const void *theirs);
/* After the check, copy the fields that both sides know. Fields that the caller's struct lacks are read as
 * zero. */
void read_extensible(const struct_versions *versions, void *ours, const void *theirs);
void write_extensible(const struct_versions *versions, void *theirs, const void *ours);

#endif
