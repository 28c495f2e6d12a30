// What may be skipped and what may be done in single precision. docs/precision.md has the measurements behind it.
#pragma once

#include <optional>

#include "core/precision.hpp"
#include "kernels/steps/coulomb_steps.hpp"

namespace hayate {

struct AccuracyRequest {
    Precision precision = Precision::mixed;
    double convergence = 1e-8;
    /// The user's own values for `Accuracy::change`.
    std::optional<double> coulomb_skip, coulomb_double;
};

struct Accuracy {
    /// `least_overlap` is the smallest eigenvalue of the overlap matrix that is kept.
    Accuracy(const AccuracyRequest& request, double least_overlap);

    CoulombThresholds atoms{};   ///< for the free atoms' density, whose errors enter the energy in first order
    CoulombThresholds change{};  ///< for changes of the density, whose errors enter in second order
    Precision grid;
};

}  // namespace hayate
