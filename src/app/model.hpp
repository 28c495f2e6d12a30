#pragma once

#include "app/options.hpp"
#include "io/input_job.hpp"
#include "scf/kohn_sham.hpp"

namespace hayate {

/// `stored` is the basis of an earlier job, if the input asks for it. Throws InputError.
[[nodiscard]] KohnShamModel make_model(const Options& options, const InputJob& input, const BasisSet* stored = nullptr);

/// Throws the InputError that make_model() would for any molecule.
void check_names(const Options& options);

}  // namespace hayate
