// The steps that differentiate the terms by a magnetic field, and that find its current's field at the nuclei.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "derivatives/kernels/current_steps.hpp"
#include "derivatives/kernels/london_steps.hpp"

namespace hayate {

struct MagneticStep : std::variant<step::AddLondonTwoCentre, step::AddLondonPotential, step::AddLondonPhases,
                                   step::AddLondonMoments, step::TakeMoment, step::TabulateVectorPotential,
                                   step::AddAntisymmetricSquares, step::AddShieldings> {
    using variant::variant;
};

}  // namespace hayate
