// The kernel for the derivatives of exact exchange. Its warps take their tiles and bras as those of exchange.cuh do.
#pragma once

#include "gpu/exchange.cuh"
#include "integrals/exchange/kernels/derivative_walks.hpp"

namespace hayate::gpu {

/// One ket's columns, in the matrices and the Hessian themselves.
template <class Real>
class DerivativeColumns : public DirectColumns<Real, double> {
public:
    __device__ DerivativeColumns(const ExchangeWork<Real>& work, const ExchangeMatrices<double>& densities,
                                 const ExchangeDerivatives& target, int tile)
        : DirectColumns<Real, double>(work, densities, tile),
          target_(target),
          pitch_(work.pairs.index.pitch),
          least_(1e-3F * work.skip) {
        const Ket ket = work.pairs.kets[Index(tile) * tile_size + threadIdx.x];
        c_ = {work.pairs.shells[ket.c].atom, work.pairs.shells[ket.c].first};
        d_ = {work.pairs.shells[ket.d].atom, work.pairs.shells[ket.d].first};
        const bool has_slopes = target.kind != ExchangeDerivatives::Kind::curvatures;
        moves_ = __any_sync(all_lanes, has_slopes && (target.slopes.moves(c_.atom) || target.slopes.moves(d_.atom)));
    }

    [[nodiscard]] __device__ bool moves() const { return moves_; }

    __device__ void add_slope(Mover mover, int atom, int x, int spin, int row, int side, int function,
                              Real value) const {
        const int moved = mover == Mover::row ? atom : on(mover == Mover::c ? 0 : 1).atom;
        add_slope_by(moved, x, spin, row, side, function, value);
    }

    __device__ void add_slope_by(int atom, int x, int spin, int row, int side, int function, Real value) const {
        if (!target_.slopes.moves(atom)) return;
        add_unless_under(least_, target_.slopes.of(atom, x, spin) + Index(row) * pitch_ + on(side).first + function,
                         value);
    }

    __device__ void add_curvature(int atom, int x, int side, int y, Real value) const {
        if (!(std::abs(value) <= least_)) target_.hessian.add(atom, x, on(side).atom, y, value);
    }

    __device__ void add_curvature_of_kets(int x, int y, Real value) const { add_curvature(c_.atom, x, 1, y, value); }

    __device__ void add_curvature_of_bra(int a, int x, int b, int y, Real value) const {
        for (int distance = warp_size / 2; distance > 0; distance /= 2)
            value += __shfl_down_sync(all_lanes, value, distance);
        if (threadIdx.x == 0) target_.hessian.add(a, x, b, y, value);
    }

private:
    static constexpr unsigned all_lanes = 0xffffffffU;

    struct Shell {
        int atom, first;
    };

    [[nodiscard]] __device__ Shell on(int side) const { return side == 0 ? c_ : d_; }

    const ExchangeDerivatives& target_;
    int pitch_;
    float least_;
    Shell c_{}, d_{};
    bool moves_;
};

template <template <class, class, class> class Walk, class Shape, class Real>
__global__ void __launch_bounds__(warp_size)
    differentiate_quartets(const __grid_constant__ ExchangeWork<Real> work,
                           const __grid_constant__ ExchangeMatrices<double> densities,
                           const __grid_constant__ ExchangeDerivatives target, int ket_class, int stretch) {
    const int place = work.batch.first[ket_class] + int(blockIdx.x), tile = work.batch.tiles[place];
    DerivativeColumns<Real> columns(work, densities, target, tile);
    Walk<Shape, Real, DerivativeColumns<Real>> walk(work, target, tile, int(threadIdx.x), int(blockIdx.z), columns);
    walk_stretches<Shape>(work, place, tile, stretch, walk);
    walk.finish();
}

template <template <class, class, class> class Walk, class Shape, class Real>
void launch_derivative_shape(cudaStream_t stream, const ExchangeWork<Real>& work, const ExchangeDerivatives& target,
                             int bra, int ket) {
    const int tiles = work.batch.first[ket + 1] - work.batch.first[ket];
    const int passes = Shape::passes(PairClass::numbered(ket));
    const auto [stretch, warps] = Stretches::of(work.pairs, bra, Index(tiles) * passes);
    differentiate_quartets<Walk, Shape><<<dim3(tiles, warps, passes), warp_size, 0, stream>>>(
        work, {work.batch_size, work.densities, nullptr}, target, ket, stretch);
    check_launch("the kernel for the derivatives of exchange");
}

template <class Real>
void launch_derivatives(cudaStream_t stream, const ExchangeWork<Real>& work, const ExchangeDerivatives& target, int bra,
                        int ket) {
    if (target.kind == ExchangeDerivatives::Kind::curvatures) {
        with_derivative_shape<max_hessian_l>(bra, [&]<class Shape>(Shape) {
            launch_derivative_shape<ExchangeCurvatureWalk, Shape>(stream, work, target, bra, ket);
        });
    } else {
        with_derivative_shape<max_shell_l>(bra, [&]<class Shape>(Shape) {
            launch_derivative_shape<ExchangeSlopeWalk, Shape>(stream, work, target, bra, ket);
        });
    }
}

}  // namespace hayate::gpu
