// The steps that differentiate the terms by the atoms' positions.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "derivatives/kernels/cell_steps.hpp"
#include "derivatives/kernels/moving_charge_steps.hpp"
#include "derivatives/kernels/pair_steps.hpp"

namespace hayate {

struct NuclearStep
    : std::variant<step::AddTwoCentreSlopes, step::AddTwoCentreCurvatures, step::AddPotentialSlopes,
                   step::AddPotentialCurvatures, step::AddRepacked, step::ExpandDensitySlopes, step::WeighMovingKets,
                   step::WriteMovingKets, step::UseRaisedPotentials, step::TabulateDerivatives<1>,
                   step::TabulateDerivatives<2>, step::ApplyPotential, step::GatherBlockDensity, step::DisplaceDensity,
                   step::DisplaceOwners, step::DisplacePotential, step::AddFunctionSlopes, step::AddCurvaturesOfPairs,
                   step::AddCurvaturesOfShells, step::DisplaceWeights, step::CountWeightProducts, step::CurveWeights> {
    using variant::variant;
};

}  // namespace hayate
