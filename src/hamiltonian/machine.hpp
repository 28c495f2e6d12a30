// What a calculation runs on.
#pragma once

#include "backend/backend.hpp"
#include "backend/eigensolver.hpp"
#include "backend/reduction.hpp"
#include "core/communicator.hpp"
#include "core/density_solver_choice.hpp"
#include "core/errors.hpp"
#include "core/share.hpp"
#include "core/timings.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

struct Machine {
    static constexpr int full_diis_depth = 12;

    const Communicator& ranks;
    Backend& backend;
    Reduction& reduction;
    Eigensolver& eigensolver;
    /// Whether products of matrices may stand in for the eigensolver in some cycles.
    bool may_rotate;
    /// Holds the dense matrices: all the ranks together, as a distributed eigensolver needs, or else each for itself.
    MatrixDistribution distribution =
        eigensolver.distributed() ? MatrixDistribution{ranks, backend, reduction} : MatrixDistribution::alone(backend);
    int diis_depth = full_diis_depth;
    /// What the SCF's matrices, dense or sparse, are planned to take of the back end's memory.
    std::size_t matrix_bytes = 0;
    /// False if only block-sparse matrices fit.
    bool holds_dense = true;
    /// Whether a model that leaves the choice open is purified.
    bool purifies = false;
    /// Whether the ranks share the sparse matrices. If not, each has all of them.
    bool shares_sparse = false;

    [[nodiscard]] bool tries_to_purify(DensitySolverChoice choice) const {
        return choice == DensitySolverChoice::automatic ? purifies : choice != DensitySolverChoice::diagonalisation;
    }
    /// Throws MachineError, for some work that takes dense matrices, unless they fit.
    void require_dense(const std::string& work) const {
        if (holds_dense) return;
        throw MachineError(work +
                           " takes dense matrices, which do not fit beside the sparse ones: --density-solver "
                           "diagonalisation plans the memory for them, over all ranks and their hosts");
    }

    [[nodiscard]] MatrixDistribution all_ranks() const { return {ranks, backend, reduction}; }
    /// In the memory of the dense matrices.
    [[nodiscard]] MatrixDistribution sparse_distribution() const {
        if (!shares_sparse) return MatrixDistribution::alone(distribution.backend);
        return &distribution.backend == &backend ? all_ranks() : distribution;
    }
    [[nodiscard]] Share share() const { return Share::even(ranks.rank(), ranks.size()); }

    /// Whether the ranks can each keep to a region, if they purify: they share the matrices in the back end's memory.
    [[nodiscard]] bool allows_regions() const {
        return shares_sparse && distribution.ranks.size() > 1 && &distribution.backend == &backend;
    }

    /// Collective. Sums the ranks' shares of a matrix, unless it is divided.
    void complete(OperatorMatrix& matrix) const {
        if (!matrix.layout().is_divided()) reduction.sum(matrix);
    }
    /// Collective. A whole matrix on every rank's host, as rank 0's distribution has it.
    [[nodiscard]] std::vector<double> on_hosts(const SharedMatrix& matrix) const {
        std::vector<double> values = distribution.gather(matrix, 0).values().download();
        values.resize(std::size_t(matrix.rows()) * matrix.columns);
        ranks.copy_from(0, values);
        return values;
    }

    /// Collective. Ranks that work each for itself could round differently, or fill degenerate levels differently.
    void agree_on(Buffer<double>& values) const {
        if (distribution.ranks.size() < ranks.size()) reduction.broadcast(values);
    }

    /// Charges the time since the last lap to a step, once the back end has finished it.
    void lap(Timings& timings, Part step) const {
        backend.wait();
        timings.lap(step);
    }
};

}  // namespace hayate
