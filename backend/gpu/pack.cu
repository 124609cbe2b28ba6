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

gemm_status launch_pack(gemm_problem *problem, const bool packs[2], void *workspace, void *stream) {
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
        return launch_pack_as<gemm_complex<float>>(job, stream);
    }
    // The two 16-bit types are copied alike.
    return given.type == GEMM_TYPE_F32 ? launch_pack_as<float>(job, stream)
                                       : launch_pack_as<gemm_half>(job, stream);
}
