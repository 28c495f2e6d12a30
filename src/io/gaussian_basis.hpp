#pragma once

#include <functional>

#include "io/basis_file.hpp"

namespace hayate {

/// What only a Gen section of an input has: blocks for atoms by number, which get the keys -1, -2 and so on, and the
/// names of sets in place of shells.
struct GenContext {
    int atoms;
    std::function<std::vector<Shell>(const std::string& name, int key)> named;
};

/// Reads Gaussian's format (.gbs) from basis_lines(). The numbers of other elements are not looked at.
[[nodiscard]] BasisFile parse_gaussian_basis(std::span<const TextLine> lines, const std::set<int>& elements,
                                             const GenContext* gen = nullptr);

}  // namespace hayate
