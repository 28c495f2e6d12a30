#pragma once

#include "io/basis_file.hpp"

namespace hayate {

/// Reads Gaussian's format (.gbs) from basis_lines(). The numbers of other elements are not looked at.
[[nodiscard]] BasisFile parse_gaussian_basis(std::span<const Line> lines, const std::set<int>& elements);

}  // namespace hayate
