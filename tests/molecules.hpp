// Small molecules, and shortcuts to calculations on them.
#pragma once

#include <algorithm>
#include <random>

#include "core/units.hpp"
#include "hamiltonian/hamiltonian.hpp"
#include "io/basis/auxiliary_sets.hpp"
#include "properties/basic_properties.hpp"
#include "properties/energy_gradient.hpp"
#include "properties/polarizability.hpp"
#include "scf/correlation.hpp"
#include "scf/driver.hpp"

namespace hayate::support {

inline Molecule in_angstrom(std::vector<Atom> atoms, int charge = 0) {
    for (Atom& atom : atoms) atom.position = (1 / angstrom_per_bohr) * atom.position;
    return {std::move(atoms), charge};
}

inline Molecule water() {
    return in_angstrom({{8, {0.01, -0.02, 0.12}}, {1, {0.05, 0.76, -0.47}}, {1, {-0.03, -0.75, -0.48}}});
}

inline Molecule water_cation() { return {water().atoms, 1, 2}; }

inline Molecule diatomic(int first, int second, double angstroms) {
    return in_angstrom({{first, {}}, {second, {0, 0, angstroms}}});
}

/// `count` water molecules in a crooked row, `spacing` bohr apart.
inline Molecule waters(int count, double spacing) {
    Molecule row;
    for (int i = 0; i < count; ++i) {
        for (const Atom& atom : water().atoms)
            row.atoms.push_back({atom.element, atom.position + Vec3{spacing * i, 0.3 * i, 0.9 * (i % 2)}});
    }
    return row;
}

/// Four atoms with a shell each. The last two are `distance` from the first two.
inline Basis four_shells(std::array<int, 4> l, bool spherical, double distance, std::mt19937& random) {
    std::uniform_real_distribution<double> place(-0.8, 0.8), exponent(0.4, 2.0);
    Molecule molecule;
    BasisSet set;
    for (int i = 0; i < 4; ++i) {
        molecule.atoms.push_back({i + 1, {place(random) + (i < 2 ? 0 : distance), place(random), place(random)}});
        set.shells[i + 1] = {{l[i], spherical, {exponent(random)}, {1}}};
    }
    return {molecule, set};
}

inline BasisSet basis_for(const Molecule& molecule, const std::string& name,
                          AngularForm form = AngularForm::by_family) {
    return load_basis(name, molecule.elements(), form);
}

inline KohnShamModel model_of(const Molecule& molecule, const std::string& method, const std::string& basis,
                              const std::string& grid, Precision precision = Precision::mixed) {
    KohnShamModel model{
        molecule, basis_for(molecule, basis), Functional(method), GridChoice(grid), {precision, 1e-8, {}, {}}};
    model.basis_set.set_cores(model.molecule);
    return model;
}

/// With the auxiliary set that goes with its basis.
inline KohnShamModel fitted(KohnShamModel model, FitChoice choice) {
    const FitPurpose purpose = choice == FitChoice::j ? FitPurpose::coulomb : FitPurpose::exchange;
    model.fit = {choice, auxiliary_set(purpose, {}, model.basis_set, model.molecule)};
    return model;
}

inline KohnShamModel mp2_of(const Molecule& molecule, const std::string& basis,
                            Precision precision = Precision::mixed) {
    KohnShamModel model = model_of(molecule, "ri-mp2", basis, "fine", precision);
    model.accuracy.convergence = 1e-12;
    model.correlation = {auxiliary_set(FitPurpose::correlation, {}, model.basis_set, molecule)};
    if (precision == Precision::double_only) model.correlation->precision = ProductPrecision::double_only;
    return model;
}

inline Polarizability polarizability(Hamiltonian& hamiltonian, const ScfResult& state, double frequency = 0) {
    Timings timings;
    return polarizabilities(std::array{frequency}, hamiltonian, state, {}, timings).value().front();
}

struct Solution {
    bool converged;
    int diagonalisations, dropped;
    double energy;
    Properties properties;
    std::optional<Stability> stability, spin_stability;
    std::vector<Cycle> cycles;
    std::optional<Correlation> correlation;  ///< the energy holds it

    [[nodiscard]] bool took(Cycle::Step step) const { return std::ranges::count(cycles, step, &Cycle::step) > 0; }
};

/// The convergence is the model's.
inline Solution solve(const Machine& machine, const KohnShamModel& model, ScfSettings settings = {}) {
    Timings timings;
    Hamiltonian hamiltonian(machine, model, timings);
    settings.convergence = model.accuracy.convergence;
    std::vector<Cycle> cycles;
    ScfResult result = run_scf(hamiltonian, settings, [&](const Cycle& cycle) { cycles.push_back(cycle); });
    const std::optional<Correlation> correlation = correlate(hamiltonian, result);
    return {result.converged,
            result.diagonalisations,
            hamiltonian.orthogonaliser().dropped(),
            result.energy,
            basic_properties(hamiltonian, result),
            result.stability,
            result.spin_stability,
            cycles,
            correlation};
}

inline std::vector<double> random_symmetric(std::size_t n, double size, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform(-size, size);
    std::vector<double> matrix(n * n);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j) matrix[i * n + j] = matrix[j * n + i] = uniform(random);
    }
    return matrix;
}

/// From the matrix's upper triangle.
inline DensityMatrix pack_density(const PackedLayout& layout, const Matrix& dense, double factor = 1) {
    DensityMatrix density = DensityMatrix::zeros(layout);
    pack_block(dense, 0, 0, factor, density);
    return density;
}

/// The dense matrix is given by rows.
inline DensityMatrix pack_density(const PairList& pairs, const std::vector<double>& dense,
                                  MatrixSymmetry symmetry = MatrixSymmetry::symmetric) {
    const int n = pairs.layout().functions();
    return {pairs.layout(), pack_density(pairs.layout(), Matrix(Buffer(pairs.backend(), dense), n, n)), symmetry};
}

/// By columns.
inline std::vector<double> dense(const OperatorMatrix& matrix) { return unpack(matrix).values().download(); }

}  // namespace hayate::support
