#pragma once

#include "scf/kohn_sham.hpp"

namespace hayate {

/// Hirshfeld, Theor. Chim. Acta 44, 129 (1977), with the free atoms of the guess. Collective.
[[nodiscard]] std::vector<double> hirshfeld_charges(const KohnSham& calculation, const ScfResult& result);

}  // namespace hayate
