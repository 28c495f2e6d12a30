// The launch of one class of quartets, which is compiled in a file for each precision and purpose.
#pragma once

#include "gpu/runtime.cuh"
#include "integrals/exchange/derivatives.hpp"

namespace hayate::gpu {

/// The Cartesian densities of a work, and what their K is added to. An element is a double, or the floats of four
/// densities, which one instruction loads and one adds.
template <class Element>
struct ExchangeMatrices {
    int count;
    const Element* densities;
    Element* sums;

    [[nodiscard]] ExchangeMatrices after(int done, Index matrix_size) const {
        return {count - done, densities + done * matrix_size, sums + done * matrix_size};
    }
};

/// The work has bras of the one class and tiles of the other.
template <bool ForGradient, class Real, class Element>
void launch_quartets(cudaStream_t stream, const ExchangeWork<Real>& work, ExchangeMatrices<Element> matrices, int bra,
                     int ket);
template <class Real>
void launch_derivatives(cudaStream_t stream, const ExchangeWork<Real>& work, const ExchangeDerivatives& target, int bra,
                        int ket);

}  // namespace hayate::gpu
