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

    /// The matrices' addresses are read ahead, or each atomic addition would wait for its own.
    struct Slopes {
        const DerivativeColumns& columns;
        double* by_mover[4];  ///< null for an atom that stays

        __device__ void add(Mover mover, int row, int side, int function, Real value) const {
            double* const matrix = by_mover[int(mover)];
            if (matrix == nullptr) return;
            double* const element = matrix + (Index(row) * columns.pitch_ + columns.on(side).first + function);
            __builtin_assume(__isGlobal(element));  // so that the addition returns nothing
            add_unless_under(columns.least_, element, value);
        }
    };

    [[nodiscard]] __device__ Slopes slopes(int atom, int other_atom, int x, int spin) const {
        const auto of = [&](int mover) {
            return target_.slopes.moves(mover) ? target_.slopes.of(mover, x, spin) : nullptr;
        };
        return {*this, {of(atom), of(c_.atom), of(d_.atom), of(other_atom)}};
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
