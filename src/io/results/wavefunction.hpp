// A solution as other programs take it.
#pragma once

#include <string>

#include "chem/basis.hpp"

namespace hayate {

struct Wavefunction {
    struct Orbitals {
        std::vector<double> energies;
        std::vector<double> coefficients;  ///< orbital after orbital, over the functions of Basis
        int occupied = 0;
    };
    struct Mode {
        double wavenumber, intensity;
        std::vector<Vec3> motion;
        double reduced_mass = 1, raman_activity = 0, depolarisation = 0;
    };

    std::string title, method;
    Molecule molecule;
    BasisSet basis_set;
    std::vector<Orbitals> spins;  ///< one for a closed shell
    double energy = 0;

    // Each of these may be empty.
    std::vector<Vec3> gradient{};
    std::vector<double> hessian{};
    std::vector<Vec3> dipole_slopes{};
    std::vector<Mode> modes{};
    std::vector<Vec3> polarizability{};
    std::vector<double> mulliken{};
    std::optional<Vec3> dipole{};
    std::optional<double> scf_energy{};  ///< where the energy is a correlated one
};

}  // namespace hayate
