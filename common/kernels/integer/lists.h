// The inputs of few_terms.h: an index list of each sparse vector's nonzeros, and perhaps a transposed copy of
// the other operand. Both overwrite the operands' planes, once the int8 products are done.
#ifndef CROSSGEMM_KERNELS_INTEGER_LISTS_H
#define CROSSGEMM_KERNELS_INTEGER_LISTS_H

#include "job.h"
#include "kernels/epilogue.h"

namespace gemm_detail {

// One operand's scratch memory: first an index list for each vector, and then the copy.
template <class T>
class list_workspace {
    const integer_job &job;
    const int side;
    const int64_t vectors = int64_t{side == 0 ? job.tiles_m : job.tiles_n} * INTEGER_TILE;
    const int64_t bytes_of_list = list_bytes(job.prices.few_terms, element<T>::parts);
    const int64_t bytes_of_vector =
        side == 0 ? job.scratch_bytes_of_vector[0] : job.scratch_bytes_of_vector[1];
    const uintptr_t start =
        reinterpret_cast<uintptr_t>(side == 0 ? job.list_scratch[0] : job.list_scratch[1]) +
        uintptr_t(blockIdx.y * vectors * bytes_of_vector);

    GEMM_DEVICE uint32_t work_of(int of_side) const {
        const integer_choice &choice = *job.choice;
        return job.shares_planes ? choice.list_work[0] + choice.list_work[1] : choice.list_work[of_side];
    }

  public:
    GEMM_DEVICE list_workspace(const integer_job &given, int of_side) : job(given), side(of_side) {}

    GEMM_DEVICE bool has_lists() const { return work_of(side) > 0; }

    // In a panel with any sparse vectors, the list of one that is not sparse has a count of -1.
    GEMM_DEVICE uintptr_t list(int64_t vector) const { return start + uintptr_t(vector * bytes_of_list); }

    // Without a copy, each number that a list picks out costs a sector of 32 bytes. The copy costs about four
    // times its size.
    GEMM_DEVICE bool has_copy() const {
        const int64_t picks = int64_t{work_of(1 - side)} * list_work_unit * INTEGER_TILE;
        return job.operands[side].is_contiguous_along_k &&
               picks * 32 >= 4 * vectors * job.p.k * int64_t{sizeof(T)} &&
               bytes_of_list + job.p.k * int64_t{sizeof(T)} <= bytes_of_vector;
    }

    GEMM_DEVICE uintptr_t copy() const { return list(vectors); }
    GEMM_DEVICE factor_pitch pitch_of_copy() const { return {sizeof(T), uintptr_t(vectors) * sizeof(T)}; }
};

// A block marks the nonzeros of 16 vectors in this many steps of k, and then each thread lists one step.
constexpr int marked_steps = 16, words_of_step = INTEGER_TILE / 32;

struct list_memory {
    uint32_t marks[16][marked_steps * words_of_step + 1];
};

// Bit i of the result marks entry i of the thread's run of 32. The whole warp takes part.
template <class T>
GEMM_DEVICE uint32_t mark_nonzeros(const vector_reader<T> &from, int step_k, int end_k) {
    using reader = vector_reader<T>;
    double values[reader::per_thread][reader::parts];
    from.read(values, step_k, end_k);
    uint32_t marks = 0;
    GEMM_UNROLL
    for (int i = 0; i < reader::per_thread; ++i) {
        marks |= uint32_t(values[i][0] != 0 || values[i][reader::parts - 1] != 0) << reader::pitch * i;
    }
    marks <<= from.k_lane % reader::pitch;
    marks |= shuffle_xor(marks, 1);
    return marks | shuffle_xor(marks, 2);
}

// Appends the marked indices of step `own_step` to a list, and gives the list's length after all the steps.
GEMM_DEVICE int append_places(uintptr_t list, int count, const uint32_t *marks, int words, int first_k,
                              int own_step) {
    GEMM_NO_UNROLL
    for (int word = 0; word < words; ++word) {
        for (uint32_t rest = marks[word]; rest != 0; rest &= rest - 1, ++count) {
            if (word / words_of_step == own_step) {
                store_global(list + uintptr_t(LIST_PACKET + count) * sizeof(int32_t),
                             first_k + 32 * word + trailing_zeros(rest));
            }
        }
    }
    return count;
}

template <class T>
GEMM_DEVICE void make_lists(const integer_job &job) {
    using reader = vector_reader<T>;
    static_assert(reader::vectors == 16 && reader::k_lanes == marked_steps, "Each thread lists one step.");
    uint32_t *const marks = static_cast<list_memory *>(dynamic_shared())->marks[reader::vector_in_group()];
    job.operands.for_each_group(reader::vectors, 1, [&](int side, uint32_t first_vector, int) {
        reader from(job.operands[side], first_vector);
        const list_workspace<T> room(job, side);
        const panel_summary panel = from.operand.panels[from.vector / INTEGER_TILE];
        if (panel.sparse == 0 || !room.has_lists()) {
            return;
        }
        from.present = from.present && from.operand.scalings[from.vector].kind == VECTOR_SPARSE;
        int count = 0;
        for (int first = panel.range.first; first < panel.range.end; first += marked_steps * INTEGER_TILE) {
            const int steps =
                smaller(marked_steps, (panel.range.end - first + INTEGER_TILE - 1) / INTEGER_TILE);
            GEMM_NO_UNROLL
            for (int step = 0; step < steps; ++step) {
                const uint32_t of_run = mark_nonzeros(from, first + step * INTEGER_TILE, panel.range.end);
                if (from.k_lane % reader::pitch == 0) {
                    marks[step * words_of_step + from.k_lane / reader::pitch] = of_run;
                }
            }
            barrier();
            count = append_places(room.list(from.vector), count, marks, steps * words_of_step, first,
                                  from.k_lane);
            barrier();
        }
        if (from.k_lane == 0) {
            store_global(room.list(from.vector), from.present ? count : -1);
        }
    });
}

// The copy holds op(A) or op(B), so any conjugation has been done.
template <class T>
GEMM_DEVICE void copy_operand(const integer_job &job, int side) {
    using reader = vector_reader<T>;
    using scalar = typename element<T>::scalar;
    const list_workspace<T> room(job, side);
    if (!room.has_copy()) {
        return;
    }
    const int64_t groups = job.operands.groups_of(side, reader::vectors);
    const int64_t items = groups * ((job.p.k + INTEGER_TILE - 1) / INTEGER_TILE);
    for (int64_t item = blockIdx.x; item < items; item += gridDim.x) {
        const reader from(job.operands[side], uint32_t(item % groups) * reader::vectors);
        const int step_k = int(item / groups) * INTEGER_TILE, first = from.first_of(step_k);
        double values[reader::per_thread][reader::parts];
        from.read(values, step_k, int(job.p.k));
        const uintptr_t along_k = room.pitch_of_copy().along_k;
        uintptr_t to = room.copy() + uintptr_t(from.vector) * sizeof(T) + uintptr_t(first) * along_k;
        GEMM_UNROLL
        for (int i = 0; i < reader::per_thread; ++i, to += reader::pitch * along_k) {
            packet<scalar, reader::parts> entry;
            entry.item[0] = scalar(values[i][0]);
            entry.item[reader::parts - 1] = scalar(values[i][reader::parts - 1]);
            if (first + reader::pitch * i < job.p.k) {
                store_global(to, entry);
            }
        }
    }
}

} // namespace gemm_detail

#endif
