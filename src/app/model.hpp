#pragma once

#include "app/options.hpp"
#include "scf/kohn_sham.hpp"

namespace hayate {

/// What the options and the input file ask to be calculated. Throws InputError.
[[nodiscard]] KohnShamModel read_model(const Options& options);

}  // namespace hayate
