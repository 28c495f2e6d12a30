// The steps before and after the walks of an exchange build.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "integrals/exchange/kernels/density_steps.hpp"
#include "integrals/exchange/kernels/screening_steps.hpp"

namespace hayate {

struct ExchangeStep : std::variant<step::DensityToCartesian, step::OperatorFromCartesian, step::FindLargestDensities,
                                   step::FindLargestInClusters, step::WeighTiles<1>, step::WeighTiles<cluster_size>,
                                   step::BoundChunks, step::ReduceExponents<float>, step::ReduceExponents<double>> {
    using variant::variant;
};

}  // namespace hayate
