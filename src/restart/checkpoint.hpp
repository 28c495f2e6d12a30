// What a job needs to go on where it has stopped. docs/checkpoints.md has the file's layout.
#pragma once

#include <map>
#include <memory>

#include "geometry/vibrations.hpp"
#include "scf/problem.hpp"

namespace hayate {

struct PlacedOrbitals {
    Positions positions;
    std::shared_ptr<const NearbyOrbitals> orbitals;
};

/// Which job has written a checkpoint. Both are empty in those of release 0.1.0.
struct JobMark {
    std::string identity{};  ///< its fingerprint, a hyphen, and its number in the input
    std::string replaces{};  ///< the digest of what its input read from this file before overwriting it
};

/// What a checkpoint says of its job.
struct CheckpointHead {
    std::string ended;
    JobMark job;
    bool has_orbitals, has_gradients;

    /// Whether its job was stopped, was killed or is still running, and had come as far as orbitals.
    [[nodiscard]] bool is_interrupted() const {
        return ended != "converged" && ended != "not_converged" && has_orbitals;
    }
};

struct Checkpoint {
    /// "running", "converged", or the reason that a job gives with exit status 3.
    std::string ended = "running";
    std::string command_line;
    Molecule molecule;  ///< as in the input
    /// By name, all else that decides the energies, but for the basis.
    std::map<std::string, std::string> settings;
    BasisSet basis;

    /// Those of the latest single point, and then those of the latest step of a search or a path.
    std::vector<PlacedOrbitals> orbitals;
    /// The optimiser's and the path's states follow from the points that they have seen, so only those are kept.
    std::map<std::string, std::vector<Sample>> trails;
    std::map<std::string, SecondDerivatives> hessians;
    std::optional<Curvature> curvature{};  ///< the latest whole Hessian, for another job
    JobMark job{};

    /// Where the atoms have come to.
    [[nodiscard]] Positions last_positions() const;
    /// Those in the trails and the Hessians. An analytic row counts as two.
    [[nodiscard]] std::size_t gradients() const;
};

/// In bohr. Two geometries are the same if they are no further apart than this, as after a trip through a file.
inline constexpr double same_place = 1e-7;

/// The largest difference of a coordinate.
[[nodiscard]] double distance(const Positions& a, const Positions& b);
/// Null if there are none.
[[nodiscard]] const PlacedOrbitals* nearest(std::span<const PlacedOrbitals> all, const Positions& positions);

}  // namespace hayate
