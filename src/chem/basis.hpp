// A basis set placed on a molecule. Functions are numbered by atom, then by shell, and each is normalised.
#pragma once

#include <map>
#include <vector>

#include "chem/basis_set.hpp"
#include "chem/molecule.hpp"
#include "kernels/harmonics.hpp"

namespace hayate {

/// ∫ r^(2l+2) exp(-p r²) dr
[[nodiscard]] double radial_overlap(int l, double p);

/// Its functions are r^l Σ coefficient exp(-exponent r²) times the angular parts of kernels/harmonics.hpp.
struct NormalisedShell {
    struct Term {
        double exponent, coefficient;

        bool operator==(const Term&) const = default;
    };

    int l;
    bool spherical;
    int first_function;  ///< counted from its atom's first
    std::vector<Term> terms;

    bool operator==(const NormalisedShell&) const = default;
    [[nodiscard]] int functions() const { return function_count(l, spherical); }
    /// With the factor r^l.
    [[nodiscard]] double radial(double r) const;
};

struct ElementBasis {
    std::vector<NormalisedShell> shells;
    int functions = 0;
    int element = 0;
    std::optional<CorePotential> core{};

    bool operator==(const ElementBasis&) const = default;
};

class Basis {
public:
    Basis(const Molecule& molecule, const BasisSet& set);

    [[nodiscard]] int size() const { return first_function_.back(); }
    [[nodiscard]] int atom_count() const { return int(atoms_.size()); }
    [[nodiscard]] const std::vector<Atom>& atoms() const { return atoms_; }
    [[nodiscard]] const Atom& atom(int index) const { return atoms_[index]; }
    [[nodiscard]] int first_function(int atom) const { return first_function_[atom]; }
    /// These two are by function.
    [[nodiscard]] std::vector<int> atom_of() const;
    [[nodiscard]] std::vector<Vec3> centres() const;
    [[nodiscard]] const ElementBasis& on(int atom) const { return kinds_.at(kind(atom)); }
    /// Atoms are of one kind if they have the same element, shells and core potential.
    [[nodiscard]] int kind(int atom) const { return kind_of_[atom]; }
    [[nodiscard]] const std::map<int, ElementBasis>& kinds() const { return kinds_; }
    [[nodiscard]] bool has_cores() const;

private:
    std::vector<Atom> atoms_;
    std::vector<int> kind_of_;
    std::map<int, ElementBasis> kinds_;
    std::vector<int> first_function_{0};
};

}  // namespace hayate
