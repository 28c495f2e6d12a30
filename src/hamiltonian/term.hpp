// A calculation is a list of terms. Each takes a density, and adds its energy and its part of the Fock matrix.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "core/operations.hpp"
#include "core/parts.hpp"
#include "core/share.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

/// Adds this rank's share of (∂F/∂D) δD to each trial's responses. Trial densities are of order 1, and may be
/// antisymmetric. They are first-order changes of an idempotent density, and so have no block among its empty orbitals.
using ResponseKernel = std::function<void(const DensityBatch& trials, OperatorBatch& responses)>;

class Term;

struct ResponseRequest {
    double error;  ///< in hartree, by which the responses may be off
    /// Only for a closed shell. A trial is then δDα - δDβ, with δDβ = -δDα, and its response is δFα.
    bool triplet = false;
    /// For a rough response. Each takes the place of the term of its part, and VV10 is then left out.
    std::span<const std::unique_ptr<Term>> stand_ins{};
};

class Term {
public:
    Term() = default;
    Term(const Term&) = delete;
    Term& operator=(const Term&) = delete;
    virtual ~Term() = default;

    [[nodiscard]] virtual Part part() const = 0;

    /// Adds this rank's share of the matrix to each Fock matrix, and returns its share of the energy. There is a
    /// density and a Fock matrix for each spin, or one of each for a closed shell. A term may build on its last call.
    virtual double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) = 0;

    /// Adds this rank's share of the energy's derivatives by the atoms' positions, at fixed densities.
    virtual void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) = 0;

    /// The response kernel at some densities, or null if the term's matrix does not depend on them.
    /// It lasts until the term's next build, and all ranks use it together.
    [[nodiscard]] virtual ResponseKernel linearise(std::span<const DensityMatrix> densities,
                                                   ResponseRequest request) = 0;

    /// Forgets all that was computed from a density, so that the next call is a whole build.
    virtual void forget() {}
    /// Frees what it keeps only to be faster, since the builds are over.
    virtual void release() {}

    /// About how many seconds take() would cost this rank now. Nothing if the term's work cannot move, which must be
    /// so on all ranks or on none.
    [[nodiscard]] virtual std::optional<double> cost_of_moving() const { return std::nullopt; }
    /// Does another share from the next call on. All ranks call this together.
    virtual void take(Share /*share*/) {}

    /// This rank's arithmetic in all calls so far.
    [[nodiscard]] virtual Operations flops() const { return {}; }
    /// This rank's primitive quartets in a whole build of the last densities. It may be collective.
    [[nodiscard]] virtual Operations whole_build_quartets() const { return {}; }
};

/// Adds a matrix to each Fock matrix, and returns its trace with the densities.
inline double add_linear(const OperatorMatrix& matrix, std::span<const DensityMatrix> densities,
                         std::span<OperatorMatrix> focks) {
    for (OperatorMatrix& fock : focks) fock.add(1, matrix);
    double energy = 0;
    for (const DensityMatrix& density : densities) energy += expectation(density, matrix);
    return energy;
}

/// The kernel of a term that feels only the charge of both spins together, which an antisymmetric density lacks.
inline ResponseKernel electrostatic_kernel(BatchOperator matrices_of) {
    return [matrices_of = std::move(matrices_of)](const DensityBatch& trials, OperatorBatch& responses) {
        std::vector<int> charged;
        std::vector<DensityMatrix> totals;
        for (int i = 0; i < trials.size(); ++i) {
            if (!trials[i].front().is_symmetric()) continue;
            charged.push_back(i);
            totals.push_back(total_density(trials[i]));
        }
        const std::vector<OperatorMatrix> matrices = matrices_of(totals);
        for (std::size_t k = 0; k < charged.size(); ++k) {
            for (OperatorMatrix& response : responses[charged[k]]) response.add(1, matrices[k]);
        }
    };
}

/// A term that is linear in the density.
class OneElectronTerm final : public Term {
public:
    /// Adds the gradient of a density's trace with the matrix.
    using Differentiate = std::function<void(const DensityMatrix&, std::span<Vec3>)>;

    OneElectronTerm(Part part, OperatorMatrix matrix, Differentiate differentiate)
        : part_(part), matrix_(std::move(matrix)), differentiate_(std::move(differentiate)) {}

    [[nodiscard]] Part part() const override { return part_; }

    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override {
        return add_linear(matrix_, densities, focks);
    }

    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override {
        differentiate_(total_density(densities), gradient);
    }

    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> /*densities*/,
                                           ResponseRequest /*request*/) override {
        return nullptr;
    }

private:
    Part part_;
    OperatorMatrix matrix_;
    Differentiate differentiate_;
};

}  // namespace hayate
