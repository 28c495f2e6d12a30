// The steps over the angles of rotations between occupied and empty orbitals.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "response/kernels/rotation_steps.hpp"

namespace hayate {

struct RotationStep : std::variant<step::AddOccupiedVirtual, step::AddGaps, step::Decouple, step::ProjectPerturbation> {
    using variant::variant;
};

}  // namespace hayate
