// The files for other programs: formatted checkpoints, Molden's files, cubes and spectra.
#pragma once

#include "hamiltonian/hamiltonian.hpp"
#include "io/results/cube.hpp"
#include "io/results/wavefunction.hpp"
#include "options/options.hpp"
#include "scf/problem.hpp"

namespace hayate {

struct Findings;
class PrefixFiles;

/// What they take from the final SCF. Only rank 0 has it.
struct Exported {
    std::vector<Wavefunction::Orbitals> spins{};
    std::vector<std::vector<double>> cubes{};
};

class Exports {
public:
    /// Throws InputError for a cube that the model cannot have.
    Exports(const Options& options, const KohnShamModel& model);

    [[nodiscard]] std::vector<std::filesystem::path> files() const;
    [[nodiscard]] bool any() const { return options_.molden || options_.fchk || !cubes_.empty(); }
    /// What they need of the host's memory.
    [[nodiscard]] double bytes(const KohnShamModel& model) const;
    /// Throws InputError if there are too few orbitals for a cube.
    void check_levels(int orbitals) const;

    /// Collective.
    [[nodiscard]] Exported take(const Hamiltonian& hamiltonian, const ScfResult& result) const;
    /// Returns the files. There are none unless the final SCF has converged.
    std::vector<std::filesystem::path> write(const Findings& findings, PrefixFiles& files) const;

private:
    struct Cube {
        std::string name;
        CubeRequest::Kind kind;
        int spin = 0;
        std::int64_t level = 0;
    };

    [[nodiscard]] std::filesystem::path file_of(const Cube& cube) const;
    [[nodiscard]] CubeBox box_around(const Molecule& molecule) const;

    const Options& options_;
    std::vector<Cube> cubes_;
    std::vector<std::filesystem::path> spectra_;
};

}  // namespace hayate
