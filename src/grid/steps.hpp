// The steps over the points and blocks of a grid.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "grid/kernels/atom_steps.hpp"
#include "grid/kernels/change_steps.hpp"
#include "grid/kernels/orbital_steps.hpp"
#include "grid/kernels/plan_steps.hpp"
#include "grid/kernels/stockholder_steps.hpp"
#include "grid/kernels/weight_steps.hpp"

namespace hayate {

struct GridStep
    : std::variant<step::PartitionWeights, step::DifferentiateWeights, step::ListLiveFunctions, step::FreeAtomDensity,
                   step::SumGaussians, step::OrbitalValues, step::DivideAmongAtoms, step::HalveChange<float>,
                   step::HalveChange<double>, step::DoubleDiagonal<float>, step::DoubleDiagonal<double>> {
    using variant::variant;
};

}  // namespace hayate
