// The steps over pairs of primitives that make one-electron matrices and their gradients.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "integrals/one_electron/kernels/gradient_steps.hpp"
#include "integrals/one_electron/kernels/matrix_steps.hpp"

namespace hayate {

struct OneElectronStep
    : std::variant<step::AddOneElectron, step::AddGaussianPotential, step::ContractPotentials<LowTier>,
                   step::ContractPotentials<HighTier>, step::DifferentiateOneElectron, step::DifferentiateMoment,
                   step::DifferentiateBras, step::DifferentiateGaussians> {
    using variant::variant;
};

}  // namespace hayate
