// The steps over the points and blocks of a grid.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "kernels/steps/change_steps.hpp"
#include "kernels/steps/functional_steps.hpp"
#include "kernels/steps/grid_steps.hpp"
#include "kernels/steps/orbital_steps.hpp"
#include "kernels/steps/weight_steps.hpp"
#include "kernels/steps/xc_steps.hpp"

namespace hayate {

struct GridStep : std::variant<step::PartitionWeights, step::DifferentiateWeights, step::ListLiveFunctions,
                               step::FreeAtomDensity, step::SumGaussians, step::OrbitalValues, step::ApplyGga,
                               step::ApplyMetaGga, step::ApplyToTwoSpins, step::HalveChange<float>,
                               step::HalveChange<double>, step::DoubleDiagonal<float>, step::DoubleDiagonal<double>> {
    using variant::variant;
};

}  // namespace hayate
