#include "integrals/segments.hpp"

#include <algorithm>
#include <cmath>

namespace hayate {
namespace {

/// A primitive's part in one shell.
struct PrimitiveUse {
    int shell;
    double coefficient;
};

/// By l and exponent.
std::map<std::pair<int, double>, std::vector<PrimitiveUse>> shared_primitives(const ElementBasis& basis) {
    std::map<std::pair<int, double>, std::vector<PrimitiveUse>> uses;
    for (int number = 0; const NormalisedShell& shell : basis.shells) {
        for (const auto& [exponent, coefficient] : shell.terms) {
            if (coefficient != 0) uses[{shell.l, exponent}].push_back({number, coefficient});
        }
        ++number;
    }
    std::erase_if(uses, [](const auto& entry) { return entry.second.size() == 1; });
    return uses;
}

}  // namespace

ElementSegments::ElementSegments(const ElementBasis& basis) : segments(basis.shells), parts(basis.shells.size()) {
    const auto shared = shared_primitives(basis);
    for (int number = 0; NormalisedShell & rest : segments) {
        std::erase_if(rest.terms, [&](const auto& term) { return shared.contains({rest.l, term.exponent}); });
        if (!rest.terms.empty()) parts[number].push_back({number, 1});
        ++number;
    }
    for (const auto& [primitive, uses] : shared) {
        const int l = primitive.first;
        auto place = std::ranges::find_if(
            segments, [&](const NormalisedShell& segment) { return segment.l == l && segment.terms.empty(); });
        if (place == segments.end()) place = segments.insert(place, {l, false, 0, {}});
        double largest = 0;
        for (const PrimitiveUse& use : uses) largest = std::max(largest, std::abs(use.coefficient));
        place->terms = {{primitive.second, largest}};
        for (const PrimitiveUse& use : uses)
            parts[use.shell].push_back({int(place - segments.begin()), use.coefficient / largest});
    }
}

Segments::Segments(const Basis& basis) {
    for (const auto& [kind, own] : basis.kinds()) of_kind_.emplace(kind, own);
    for (int atom = 0; atom < basis.atom_count(); ++atom) kind_of_.push_back(basis.kind(atom));
}

int Segments::cartesian_functions() const {
    int count = 0;
    for (const int kind : kind_of_) {
        for (const NormalisedShell& segment : of_kind_.at(kind).segments) count += cartesian_count(segment.l);
    }
    return count;
}

}  // namespace hayate
