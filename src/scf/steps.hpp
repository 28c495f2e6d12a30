// The steps over pairs of an occupied and an empty orbital.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "scf/kernels/model_hessian_steps.hpp"
#include "scf/kernels/relax_rotation.hpp"

namespace hayate {

struct OrbitalStep : std::variant<step::RelaxRotation, step::ModelExchange, step::ModelCoulomb, step::NearModelCoulomb,
                                  step::SparseModelFock, step::ScaleByDistances, step::ScatterSymmetric> {
    using variant::variant;
};

}  // namespace hayate
