#include "extensible.h"

#include "core/pointer.h"

/* A larger size is surely one that was never set, and reading that far could fault. */
enum { LARGEST_SIZE = 4096 };

static size_t size_of(const void *theirs) {
    return *(const size_t *)theirs;
}

static size_t common_size(const struct_versions *versions, const void *theirs) {
    return size_of(theirs) < versions->size ? size_of(theirs) : versions->size;
}

gemm_status check_extensible(const struct_versions *versions, const void *theirs) {
    TRY(check_pointer(versions->name, theirs, _Alignof(size_t)));
    const size_t size = size_of(theirs);
    if (size < versions->first_size || size > LARGEST_SIZE) {
        return INVALID("size = %zu, must be sizeof(gemm_%s), which is at least %zu", size, versions->name,
                       versions->first_size);
    }
    for (size_t byte = versions->size; byte < size; ++byte) {
        if (((const char *)theirs)[byte] != 0) {
            return FAIL(GEMM_NOT_SUPPORTED,
                        "size = %zu, and byte %zu is not zero: this release knows only the first %zu bytes "
                        "of gemm_%s",
                        size, byte, versions->size, versions->name);
        }
    }
    return GEMM_SUCCESS;
}

void read_extensible(const struct_versions *versions, void *ours, const void *theirs) {
    const size_t known = common_size(versions, theirs);
    memcpy(ours, theirs, known);
    memset((char *)ours + known, 0, versions->size - known);
}

void write_extensible(const struct_versions *versions, void *theirs, const void *ours) {
    memcpy((char *)theirs + sizeof(size_t), (const char *)ours + sizeof(size_t),
           common_size(versions, theirs) - sizeof(size_t));
}
