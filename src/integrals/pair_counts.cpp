#include "integrals/pair_counts.hpp"

#include <algorithm>
#include <numeric>

#include "chem/atom_cells.hpp"
#include "integrals/coulomb/work.hpp"
#include "integrals/primitives.hpp"
#include "integrals/segments.hpp"

namespace hayate {
namespace {

/// The counts are then within some 5%.
constexpr int most_sampled = 64;
/// A fit leaves out the products under about this bound.
constexpr double least_fitted = 1e-9;

/// For each primitive, the shells that use it and the shells of which it is the widest.
struct Uses {
    int shells = 0, widest_of = 0;
    int functions = 0;  ///< of the latter
};

template <class ShellsOn>
std::vector<Uses> uses_of(const Basis& basis, const Primitives& primitives, const ShellsOn& shells_on) {
    std::vector<Uses> uses(primitives.list.size());
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        const auto first = primitives.list.begin() + primitives.first_of_atom[atom];
        for (const NormalisedShell& shell : shells_on(atom)) {
            if (shell.terms.empty()) continue;
            auto widest = std::ssize(uses);
            for (const auto& term : shell.terms) {
                const auto index =
                    std::ranges::find(first, primitives.list.end(), term.exponent, &Primitive::exponent) -
                    primitives.list.begin();
                ++uses[index].shells;
                widest = std::min(widest, index);
            }
            ++uses[widest].widest_of;
            uses[widest].functions += shell.functions();
        }
    }
    return uses;
}

}  // namespace

PairCounts::PairCounts(const Basis& basis) {
    const Primitives primitives(basis);
    const Segments segments(basis);
    const std::vector<Uses> uses =
        uses_of(basis, primitives, [&](int atom) { return std::span(basis.on(atom).shells); });
    const std::vector<Uses> in_segments =
        uses_of(basis, primitives, [&](int atom) { return std::span(segments.on(atom).segments); });
    const std::vector<int>& first = primitives.first_of_atom;
    const double least_exponent = std::ranges::min(primitives.list, {}, &Primitive::exponent).exponent;
    const AtomCells cells(basis.atoms());

    // Each element is sampled in proportion. A pair belongs by half to each of its members.
    std::vector<int> atoms(basis.atom_count());
    std::iota(atoms.begin(), atoms.end(), 0);
    std::ranges::stable_sort(atoms, {}, [&](int atom) { return basis.kind(atom); });
    const int sampled = std::min(basis.atom_count(), most_sampled);
    const double stride = double(basis.atom_count()) / sampled;
    for (int i = 0; i < sampled; ++i) {
        const int atom = atoms[std::size_t((i + 0.5) * stride)];
        const Primitive& widest = primitives.list[first[atom]];
        const double reach = std::sqrt(hopeless_exponent * (1 / widest.exponent + 1 / least_exponent));
        cells.view().for_each_within(widest.centre, reach, [&](int partner, Vec3 there) {
            const double before = distributions, r2 = squared_norm(there - widest.centre);
            for (int a = first[atom]; a < first[atom + 1]; ++a) {
                for (int b = first[partner]; b < first[partner + 1]; ++b) {
                    const double alpha = primitives.list[a].exponent, beta = primitives.list[b].exponent;
                    if (alpha * beta * r2 > hopeless_exponent * (alpha + beta)) break;
                    const double bound = primitives.schwarz_bound(a, b);
                    if (bound < pair_cut) continue;
                    const double share = a == b ? stride : stride / 2;
                    const int l = primitives.envelopes[a].l + primitives.envelopes[b].l;
                    distributions += share;
                    quads += share * QuadCount::of(l);
                    hermites += share * hermite_count(l);
                    shell_pairs += share * uses[a].widest_of * uses[b].widest_of;
                    if (bound > least_fitted) function_pairs += share * uses[a].functions * uses[b].functions;
                    products += share * uses[a].shells * uses[b].shells;
                    segment_pairs += share * in_segments[a].widest_of * in_segments[b].widest_of;
                    segment_products += share * in_segments[a].shells * in_segments[b].shells;
                }
            }
            const int columns = basis.on(partner).functions + (partner == atom ? 1 : 0);
            if (distributions > before) packed += stride / 2 * basis.on(atom).functions * columns;
        });
    }
}

PairCounts PairCounts::per_region(int regions) const {
    PairCounts part = *this;
    for (double* count : {&part.distributions, &part.quads, &part.hermites, &part.shell_pairs, &part.function_pairs,
                          &part.products, &part.segment_pairs, &part.segment_products, &part.packed})
        *count /= regions;
    return part;
}

}  // namespace hayate
