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
};

// Waits until all the values have been posted.
template <class Value, int Count>
GEMM_DEVICE void collect_all(const mail_slot (&slots)[Count], Value (&values)[Count]) {
    constexpr int words_of_value = int(sizeof(Value) / 4);
    uint32_t words[Count * words_of_value];
    for (uint32_t wrong_tags = 1; wrong_tags != 0;) {
        wrong_tags = 0;
        GEMM_UNROLL
        for (int i = 0; i < Count * words_of_value; ++i) {
            const mail_slot &slot = slots[i / words_of_value];
            const uint64_t word = poll_other_blocks(slot.first + i % words_of_value * slot.pitch);
            words[i] = uint32_t(word);
            wrong_tags |= uint32_t(word >> 32) ^ slot.tag;
        }
    }
    GEMM_MEMCPY(values, words, sizeof words);
}

} // namespace gemm_detail

#endif
