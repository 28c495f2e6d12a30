// What a job takes over from a checkpoint.
#pragma once

#include "app/options.hpp"
#include "restart/checkpoint.hpp"
#include "scf/kohn_sham.hpp"

namespace hayate {

/// For the first SCF.
struct StoredGuess {
    BasisSet basis;
    std::shared_ptr<const NearbyOrbitals> orbitals;
    bool exact;       ///< they are of this very SCF, and it can go on from them as they are
    bool keep_spins;  ///< their symmetry is broken already
};

struct Resumed {
    Checkpoint state;  ///< it has orbitals and steps only if the checkpoint is of the same job
    std::optional<StoredGuess> guess{};
    std::string note{};  ///< for the log
};

/// `start` is the first SCF's geometry. Only rank 0 reads the files. Collective. Throws InputError for a file that is
/// not a checkpoint of these atoms, or that --checkpoint must not replace.
[[nodiscard]] Resumed resume(const Options& options, const KohnShamModel& model, const Positions& start,
                             const Communicator& ranks);

}  // namespace hayate
