// A closed shell in a uniform magnetic field B, with London's gauge-including orbitals exp(-i/2 B × R · r) φ.
// Ditchfield, Mol. Phys. 27, 789 (1974); Wolinski, Hinton and Pulay, J. Am. Chem. Soc. 112, 8251 (1990).
//
// To first order each matrix M gains i B · (Φ M + M'), and all these parts are real and antisymmetric. The phases
// Φ_μν = ½ R_μ × R_ν depend on the origin, and the local part M' does not. In the Fock matrix, the local part answers
// to the local part of the density's response. The phases meet only the SCF's own matrices, so that no approximation in
// those can make a result depend on where the molecule lies.
#pragma once

#include "hamiltonian/hamiltonian.hpp"

namespace hayate {

/// Every call is collective, and gives whole results: a matrix for each axis of the field. The Hamiltonian has no
/// regions, and its last build was of this density.
class MagneticField {
public:
    /// Both must outlive it.
    MagneticField(const Hamiltonian& hamiltonian, const DensityMatrix& density);

    struct Slopes {
        std::vector<OperatorMatrix> overlaps, focks;
    };
    /// With their phases, where the density has no local response.
    [[nodiscard]] Slopes slopes(const OperatorMatrix& fock, Timings& timings) const;
    /// Φ D: the response of a density that has no local one.
    [[nodiscard]] std::vector<DensityMatrix> phases_of_density() const;
    /// For the density's local responses, in ppm: by atom, three rows. A row is an axis of the nucleus's moment, and a
    /// column one of the field.
    [[nodiscard]] std::vector<Vec3> shieldings(std::span<const DensityMatrix> responses) const;

private:
    template <class Packed>
    void add_phases(const Packed& symmetric, std::span<Packed> matrices) const;
    [[nodiscard]] std::vector<OperatorMatrix> exchange_slopes() const;
    void add_potentials(std::span<OperatorMatrix> focks) const;
    void add_on_grid(const GridBatch& batch, const Field& potential, std::span<OperatorMatrix> focks) const;
    void add_xc(std::span<OperatorMatrix> focks) const;

    const Hamiltonian& hamiltonian_;
    const PairList& pairs_;
    Backend& backend_;
    const DensityMatrix& density_;
    Vec3 origin_;
    Buffer<Vec3> centres_;  ///< by function, from there
};

}  // namespace hayate
