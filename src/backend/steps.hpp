// Every step that a back end can run. A step is a struct of arguments whose operator()(i) does item i, and is
// written once for both back ends. Items run in any order and at the same time.
#pragma once

#include <variant>

#include "kernels/steps/coulomb_steps.hpp"
#include "kernels/steps/grid_steps.hpp"
#include "kernels/steps/matrix_steps.hpp"
#include "kernels/steps/pair_steps.hpp"
#include "kernels/steps/xc_steps.hpp"

namespace hayate {

using Step = std::variant<step::Combine, step::RoundToSingle, step::ScaleColumns, step::SetIdentity,
                          step::RelaxRotation, step::AntisymmetricPart, step::Unpack<float>, step::Unpack<double>,
                          step::AddPacked, step::AddOneElectron, step::AddGaussianPotential, step::ContractPotentials,
                          step::HermiteDensity, step::GatherKets, step::PlanWalks, step::PartitionWeights,
                          step::ListLiveFunctions, step::FreeAtomDensity, step::SumGaussians, step::ApplyFunctional>;

}  // namespace hayate
