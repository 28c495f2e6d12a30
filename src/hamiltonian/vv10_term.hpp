// VV10's non-local correlation, on a grid of its own. It feels only the density of both spins together. As in XcTerm,
// only the changes of the density and of the potential pass through single precision on their way to and from the grid.
#pragma once

#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/promolecule.hpp"
#include "hamiltonian/term.hpp"
#include "xc/vv10_sum.hpp"

namespace hayate {

class Vv10Term final : public Term {
public:
    /// The most of the back end's memory for a point of this rank, and for one that it gets from another. It sends as
    /// many.
    static constexpr double bytes_per_point = 380, bytes_per_foreign_point = 2 * sizeof(vv10::Site<double>);

    /// Collective. With several ranks the grid must have regions. The matrices have the layout of `atoms_density`.
    Vv10Term(const Grid& grid, const MatrixDistribution& ranks, const Promolecule& atoms,
             const DensityMatrix& atoms_density, Vv10Parameters parameters, const Accuracy& accuracy,
             bool with_proxies = true);

    [[nodiscard]] Part part() const override { return Part::nonlocal_correlation; }
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { last_.reset(); }
    void release() override { last_.reset(); }
    [[nodiscard]] Operations flops() const override { return flops_; }

    [[nodiscard]] const GridBatch& batch() const { return batch_; }
    /// The weighted one of the last build.
    [[nodiscard]] const Field& last_potential() const { return last_.value().potential; }

private:
    struct Build {
        DensityMatrix density_matrix;
        OperatorMatrix matrix;
        Field density, potential;
    };
    struct Applied {
        Buffer<double> energy_density, by_weight;  ///< the second is the energy's derivative by a point's weight
        Field potential_change;
    };

    /// Brings the density on the grid up to date.
    Build& follow(std::span<const DensityMatrix> densities);
    /// Brings a weighted potential up to date with a density, and may add the gradient of the points' moving.
    Applied apply(const Field& density, Field& potential, std::optional<GradientSums> gradient = {});
    void add_matrix(const Field& potential, OperatorMatrix& matrix);
    /// The change of the weighted potential that a trial density causes.
    [[nodiscard]] Field response_to(const DensityMatrix& trial);

    Backend& backend_;
    const Promolecule& atoms_;
    const DensityMatrix& atoms_density_;
    Vv10Parameters parameters_;
    const Accuracy& accuracy_;
    GridBatch batch_;
    Buffer<int> place_of_block_;  ///< in the plan, where the blocks are in the order of their atoms
    Vv10Sum sum_;
    std::optional<Build> last_;
    Operations flops_;
};

}  // namespace hayate
