// What --fast stands for. It follows the method and the basis set and never the molecule, so that all energies of one
// study are comparable.
#pragma once

#include "chem/basis_set.hpp"
#include "core/exact_exchange.hpp"
#include "options/options.hpp"

namespace hayate {

/// Fills in the fit and the kind of exchange, where the options leave those open. Throws InputError.
[[nodiscard]] Options with_fast_choices(Options options, ExactExchange exchange, const BasisSet& basis);

/// Throws InputError for an auxiliary basis without a fit, or a grid without seminumerical exchange.
void refuse_idle_details(const Options& options);

}  // namespace hayate
