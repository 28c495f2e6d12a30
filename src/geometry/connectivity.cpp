#include "geometry/connectivity.hpp"

#include <algorithm>
#include <limits>
#include <queue>

#include "chem/atom_cells.hpp"
#include "chem/elements.hpp"
#include "core/units.hpp"
#include "geometry/unreached_atoms.hpp"

namespace hayate {
namespace {

using Kind = Internal::Kind;

/// Atoms are bonded within this many times the sum of their covalent radii.
constexpr double bond_reach = 1.3;
/// In bohr beyond that sum. Further out, the model's stiffness is under 2e-4.
constexpr double contact_reach = 3.85;
/// An angle within the first of 180° is straight. A set holds until a bent one comes within the second, or a straight
/// one leaves the third.
constexpr double straight = 15 * radians_per_degree, least_bend = 6 * radians_per_degree,
                 most_bend = 35 * radians_per_degree;

}  // namespace

Connectivity::Connectivity(const Molecule& molecule) : start_(molecule.positions()), neighbours_(start_.size()) {
    for (const Atom& atom : molecule.atoms) radii_.push_back(covalent_radius(atom.element));
    find_contacts(molecule);
    find_bonds();
    link_fragments();
    add_stretches();
    for (int atom = 0; atom < std::ssize(start_); ++atom) {
        add_bends(atom);
        add_improper(atom);
        for (const int other : neighbours_[atom]) {
            if (other < atom) add_torsions(atom, other);
        }
    }
    weights_.resize(internals_.size());
    for (std::size_t i = 0; i < internals_.size(); ++i)
        weights_[i] = shares_[i] * std::max(firmness(start_, internals_[i]), 0.01);
}

void Connectivity::add(Internal internal, double share) {
    internals_.push_back(internal);
    shares_.push_back(share);
}

bool Connectivity::bonded(int a, int b) const { return std::ranges::count(neighbours_[a], b) > 0; }

double Connectivity::excess(const Positions& positions, int a, int b) const {
    return norm(positions[a] - positions[b]) - radii_[a] - radii_[b];
}

void Connectivity::find_contacts(const Molecule& molecule) {
    const AtomCells cells(molecule.atoms);
    const double largest = std::ranges::max(radii_);
    for (int a = 0; a < std::ssize(start_); ++a) {
        std::vector<int>& touched = contacts_.emplace_back();
        cells.view().for_each_within(start_[a], radii_[a] + largest + contact_reach, [&](int b, Vec3 /*position*/) {
            if (a != b && excess(start_, a, b) < contact_reach) touched.push_back(b);
        });
        std::ranges::sort(touched);
    }
}

void Connectivity::find_bonds() {
    for (int a = 0; a < std::ssize(start_); ++a) {
        for (const int b : contacts_[a]) {
            if (excess(start_, a, b) < (bond_reach - 1) * (radii_[a] + radii_[b])) neighbours_[a].push_back(b);
        }
    }
}

// Prim's spanning tree, in which bonds cost nothing. Each atom in it offers its bonds, and a link to the nearest atom
// outside. When that one has been reached otherwise, it offers the next.
void Connectivity::link_fragments() {
    constexpr double of_a_bond = -std::numeric_limits<double>::infinity();
    using Offer = std::tuple<double, int, int>;  // the cost, the atom, and the place in `order` of the one that offers
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    UnreachedAtoms unreached(start_, radii_);
    std::vector<int> order;
    const auto offer_link = [&](int place) {
        const auto [cost, atom] = unreached.nearest_to(order[place]);
        offers.emplace(cost, atom, place);
    };
    const auto reach = [&](int atom) {
        const auto place = int(order.size());
        order.push_back(atom);
        unreached.remove(atom);
        for (const int other : neighbours_[atom]) offers.emplace(of_a_bond, other, place);
        offer_link(place);
    };
    for (reach(0); order.size() < start_.size();) {
        const auto [cost, next, place] = offers.top();
        offers.pop();
        if (unreached.contains(next)) {
            reach(next);
            if (cost == of_a_bond) continue;
            neighbours_[next].push_back(order[place]);
            neighbours_[order[place]].push_back(next);
        }
        if (cost != of_a_bond) offer_link(place);
    }
}

void Connectivity::add_stretches() {
    for (int a = 0; a < std::ssize(start_); ++a) {
        std::vector<int> others = neighbours_[a];
        for (const int b : contacts_[a]) {
            if (!bonded(a, b) && std::ranges::none_of(neighbours_[a], [&](int c) { return bonded(b, c); }))
                others.push_back(b);
        }
        std::ranges::sort(others);
        for (const int b : others) {
            if (b < a) add({Kind::stretch, {a, b}});
        }
    }
}

void Connectivity::add_bends(int apex) {
    for (const int a : neighbours_[apex]) {
        for (const int c : neighbours_[apex]) {
            if (c >= a) continue;
            const double angle = angle_between(start_, a, apex, c);
            if (angle < straight) continue;
            if (angle < pi - straight) {
                add({Kind::bend, {a, apex, c}});
                continue;
            }
            const Vec3 line = unit(start_[a] - start_[c]);
            const Vec3 across = unit(cross(line, std::abs(line.x) < 0.7 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
            for (const Vec3 axis : {across, cross(line, across)}) add({Kind::linear_bend, {a, apex, c}, axis});
        }
    }
}

std::pair<int, int> Connectivity::end_of_chain(int before, int end) const {
    // A ring that is large enough is straight everywhere.
    for (std::size_t steps = 0; steps < start_.size() && neighbours_[end].size() == 2; ++steps) {
        const int next = neighbours_[end][neighbours_[end][0] == before ? 1 : 0];
        if (angle_between(start_, before, end, next) < pi - straight) break;
        before = std::exchange(end, next);
    }
    return {before, end};
}

// Around a straight chain, as in allene, the torsions join its two ends. Each of its bonds adds them again.
void Connectivity::add_torsions(int b, int c) {
    const auto [inside_first, first] = end_of_chain(c, b);
    const auto [inside_last, last] = end_of_chain(b, c);
    if (first == last) return;
    std::vector<Internal> found;
    for (const int a : neighbours_[first]) {
        for (const int d : neighbours_[last]) {
            const Internal torsion{Kind::torsion, {a, first, last, d}};
            if (a != inside_first && d != inside_last && a != d && is_defined(torsion, start_, straight))
                found.push_back(torsion);
        }
    }
    for (const Internal& torsion : found) add(torsion, 1 / double(found.size()));
}

// Three bends cannot tell whether a flat atom rises or falls.
void Connectivity::add_improper(int centre) {
    if (neighbours_[centre].size() != 3) return;
    const std::vector<int>& around = neighbours_[centre];
    for (int turn = 0; turn < 3; ++turn) {
        const Internal improper{Kind::torsion, {around[turn], centre, around[(turn + 1) % 3], around[(turn + 2) % 3]}};
        if (is_defined(improper, start_, straight)) add(improper, 1.0 / 3);
    }
}

double Connectivity::firmness(const Positions& positions, const Internal& internal) const {
    constexpr double slack = 0.5;  // bohr
    const bool improper = internal.kind == Kind::torsion && !bonded(internal.atoms[2], internal.atoms[3]);
    double product = 1;
    for (int i = 0; i + 1 < internal.size(); ++i) {
        const int a = internal.atoms[improper && i == 2 ? 1 : i], b = internal.atoms[i + 1];
        if (internal.kind == Kind::stretch || bonded(a, b))
            product *= std::exp(-std::max(excess(positions, a, b) - slack, 0.0));
    }
    return product;
}

// After Fischer and Almlöf, J. Phys. Chem. 96, 9768 (1992), whose formulas are for bonds.
double Connectivity::stiffness(const Positions& positions, const Internal& internal) const {
    const auto [a, b, c, d] = internal.atoms;
    if (internal.kind == Kind::stretch)
        return std::max(0.3601 * std::exp(-1.944 * excess(positions, a, b)), bonded(a, b) ? 1e-3 : 0);
    const double bond = radii_[b] + radii_[c], longer = excess(positions, b, c);
    double firm = 0.02;  // an improper torsion, or one around a straight chain
    if (internal.kind != Kind::torsion) {
        firm = 0.089 + 0.11 * std::pow((radii_[a] + radii_[b]) * bond, -0.42) *
                           std::exp(-0.44 * (excess(positions, a, b) + longer));
    } else if (bonded(b, c) && bonded(c, d)) {
        const auto others = double(neighbours_[b].size() + neighbours_[c].size() - 2);
        firm = 0.0015 + 14 * std::pow(others, 0.57) / std::pow((bond + longer) * bond, 4) * std::exp(-2.85 * longer);
    }
    return std::max(firm * firmness(positions, internal), 1e-4);
}

Numbers Connectivity::stiffness(const Positions& positions) const {
    Numbers all(internals_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = stiffness(positions, internals_[i]);
    return all;
}

Numbers Connectivity::values(const Positions& positions) const {
    Numbers all(internals_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = Measured(internals_[i], positions).value;
    return all;
}

Numbers Connectivity::difference(const Numbers& to, const Numbers& from) const {
    Numbers all(internals_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = internals_[i].difference(to[i], from[i]);
    return all;
}

bool Connectivity::holds_at(const Positions& positions) const {
    return std::ranges::all_of(internals_, [&](const Internal& internal) {
        if (internal.kind != Kind::linear_bend) return is_defined(internal, positions, least_bend);
        const auto [a, b, c, unused] = internal.atoms;
        return angle_between(positions, a, b, c) > pi - most_bend &&
               std::abs(dot(unit(positions[a] - positions[c]), internal.axis)) < 0.5;
    });
}

bool Connectivity::is_stale_at(const Positions& positions) const {
    constexpr double farthest = 1;  // bohr
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
        if (norm(positions[atom] - start_[atom]) > farthest) return true;
    }
    return false;
}

}  // namespace hayate
