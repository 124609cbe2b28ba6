#include "core/packing.h"
#include "kernels/pack.h"
#include "launch.h"

using namespace gemm_detail;

template <class T>
static gemm_status launch_pack_as(pack_job &job, void *stream) {
    job.tiles_k = ceil_div(job.padded_k, pack_k<T>);
    for (int side = 0; side < 2; ++side) {
        job.tiles[side] =
            ceil_div(job.sides[side].vectors, pack_vectors) * job.tiles_k * job.sides[side].matrices;
    }
    return launch(pack_operands<T>, job.tiles[0] + job.tiles[1], pack_threads, pack_shared_bytes, stream,
                  job);
}

gemm_status launch_pack(gemm_problem *problem, const gemm_plan *plan, void *workspace, void *stream) {
    const bool *packs = plan->packs;
    if (!packs[0] && !packs[1]) {
        return GEMM_SUCCESS;
    }
    const gemm_problem given = *problem;
    const int parts = type_parts(given.type);
    pack_job job = {};
    job.k = given.k;
    job.padded_k = packed_k(&given);
    const int64_t ld = job.padded_k * parts;
    char *to = static_cast<char *>(workspace);
    for (int side = 0; side < 2; ++side) {
        gemm_matrix &x = side == 0 ? problem->a : problem->b;
        if (packs[side]) {
            const int64_t matrices = packed_matrices(&given, side);
            job.sides[side] = {x,
                               x.transposed == (side == 0),
                               side == 0 && parts == 2,
                               side == 0 ? given.m : given.n,
                               matrices,
                               reinterpret_cast<uintptr_t>(to)};
            x = {to,        ld,    matrices > 1 ? (side == 0 ? given.m * parts : given.n) * ld : 0,
                 side == 0, false, false};
            to += int64_t(packed_bytes(&given, side));
        }
    }
    if (packs[0] && packs[1]) {
        problem->k = ld;
    }
    if (parts == 2) {
        problem->type = GEMM_TYPE_F32;
        problem->m *= 2;
        problem->c.ld *= 2;
        problem->c.stride *= 2;
    }
    return with_type<GEMM_TYPE_BF16>(given.type, [&](auto type) {
        using T = element_of<type.value>;
        if constexpr (sizeof(typename element<T>::scalar) == 8) {
            return FAIL(GEMM_DEVICE_ERROR, "the planner chose to pack f64 operands");
        } else {
            // The two 16-bit types are copied alike.
            return launch_pack_as<std::conditional_t<sizeof(T) == 2, gemm_half, T>>(job, stream);
        }
    });
}
