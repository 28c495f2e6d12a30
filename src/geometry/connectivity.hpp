// A molecule's redundant internal coordinates, and a model of how stiff each is.
#pragma once

#include "chem/molecule.hpp"
#include "geometry/internal.hpp"

namespace hayate {

/// Stretches, bends and torsions along the bonds and along the shortest links between fragments, and stretches between
/// other atoms that touch.
class Connectivity {
public:
    explicit Connectivity(const Molecule& molecule);

    [[nodiscard]] const std::vector<Internal>& internals() const { return internals_; }
    /// How much each counts in the length of a step: 1 for a bond, and less for what is weak or many times redundant.
    [[nodiscard]] const Numbers& weights() const { return weights_; }
    /// The model Hessian's diagonal.
    [[nodiscard]] Numbers stiffness(const Positions& positions) const;
    [[nodiscard]] Numbers values(const Positions& positions) const;
    [[nodiscard]] Numbers difference(const Numbers& to, const Numbers& from) const;

    /// Whether no angle is near a singularity there.
    [[nodiscard]] bool holds_at(const Positions& positions) const;
    /// Whether a new set would have other bonds or contacts.
    [[nodiscard]] bool is_stale_at(const Positions& positions) const;

private:
    void find_contacts(const Molecule& molecule);
    void find_bonds();
    void link_fragments();
    void add_stretches();
    void add_bends(int apex);
    void add_torsions(int b, int c);
    void add_improper(int centre);
    void add(Internal internal, double share = 1);
    /// Follows a straight chain beyond `end`, and returns its last two atoms.
    [[nodiscard]] std::pair<int, int> end_of_chain(int before, int end) const;

    [[nodiscard]] bool bonded(int a, int b) const;
    /// How much longer than a single bond a distance is.
    [[nodiscard]] double excess(const Positions& positions, int a, int b) const;
    /// 1 for a coordinate along bonds, and falling to 0 as they break.
    [[nodiscard]] double firmness(const Positions& positions, const Internal& internal) const;
    [[nodiscard]] double stiffness(const Positions& positions, const Internal& internal) const;

    Positions start_;
    std::vector<double> radii_, shares_;
    std::vector<std::vector<int>> contacts_,
        neighbours_;  ///< by atom: those that it touches, ascending, and is linked to
    std::vector<Internal> internals_;
    Numbers weights_;
};

}  // namespace hayate
