// Passing values between the blocks of a cooperative launch, through global memory.
//
// Each 64-bit word holds 32 bits of a value and a tag. A word is written and read whole, so a reader that
// sees the tag that it expects has the right bits too, and neither side needs a fence. A slot starts as
// zeros, and each value that passes through it has a new tag, which is never 0.
#ifndef CROSSGEMM_KERNELS_FACTOR_MAILBOX_H
#define CROSSGEMM_KERNELS_FACTOR_MAILBOX_H

#include <crossgemm/detail/target.h>

#include GEMM_TARGET_INSTRUCTIONS

namespace gemm_detail {

// A value's words lie `pitch` apart, so that neighbouring threads can use neighbouring words.
struct mail_slot {
    uint64_t *first;
    int pitch;
    uint32_t tag;

    template <class Value>
    GEMM_DEVICE void post(Value value) const {
        uint32_t words[sizeof(Value) / 4];
        GEMM_MEMCPY(words, &value, sizeof value);
        GEMM_UNROLL
        for (int i = 0; i < int(sizeof(Value) / 4); ++i) {
            store_for_other_blocks(first + i * pitch, uint64_t{tag} << 32 | words[i]);
        }
    }

    // Waits until the value has been posted.
    template <class Value>
    GEMM_DEVICE Value collect() const {
        uint32_t words[sizeof(Value) / 4];
        for (bool is_whole = false; !is_whole;) {
            is_whole = true;
            GEMM_UNROLL
            for (int i = 0; i < int(sizeof(Value) / 4); ++i) {
                const uint64_t word = poll_other_blocks(first + i * pitch);
                words[i] = uint32_t(word);
                is_whole = is_whole && word >> 32 == tag;
            }
        }
        Value value;
        GEMM_MEMCPY(&value, words, sizeof value);
        return value;
    }
};

} // namespace gemm_detail

#endif
