// The functionals that D3 or D4 was fitted to.
#pragma once

#include <span>

namespace hayate {

/// A method, and what the authors' libraries and data/dispersion call it.
struct DispersionFit {
    const char *method, *d3, *d4 = d3;
};

[[nodiscard]] std::span<const DispersionFit> dispersion_fits();

}  // namespace hayate
