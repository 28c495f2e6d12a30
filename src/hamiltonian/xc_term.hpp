// Exchange and correlation on a grid. The density there starts as the free atoms', or half of it for each spin, in
// double precision. Only its changes, and those of the potential, pass through single precision, so rounding fades as
// the SCF converges.
#pragma once

#include <optional>
#include <variant>

#include "grid/gaussian_sum.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/promolecule.hpp"
#include "hamiltonian/term.hpp"
#include "integrals/pair_list.hpp"
#include "xc/functional.hpp"
#include "xc/grid_share.hpp"

namespace hayate {

class XcTerm final : public Term {
public:
    /// Loads the grid's first share. It stays in the back end's memory only if that leaves `matrix_bytes` for others.
    /// Its matrices have the layout of `atoms_density`, which is that of the atoms, and must outlive it.
    XcTerm(const Grid& grid, const Promolecule& atoms, const DensityMatrix& atoms_density, Functional functional,
           const Accuracy& accuracy, std::size_t matrix_bytes = 0);

    /// Leaves to the grid only what a model potential with an analytic matrix does not cover. Call it before add(). It
    /// has no gradient.
    void use_model_potential(const PairList& pairs);
    /// The same where the pairs have another layout than its own. The caller must add the matrix that it returns.
    [[nodiscard]] OperatorMatrix subtract_model_potential(const PairList& pairs);

    [[nodiscard]] Part part() const override { return Part::exchange_correlation; }
    /// A call with another number of spins than the last starts anew.
    double add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) override;
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) override;
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> densities, ResponseRequest request) override;
    void forget() override { last_.reset(); }
    [[nodiscard]] std::optional<double> cost_of_moving() const override;
    void take(Share share) override;
    [[nodiscard]] Operations flops() const override { return flops_; }

    /// The last density's integral over this rank's points.
    [[nodiscard]] double electrons() const { return last_.value().electrons; }
    [[nodiscard]] bool is_built() const { return last_.has_value(); }

private:
    struct Build {
        std::vector<DensityMatrix> densities;  ///< by spin
        std::vector<OperatorMatrix> matrices;
        double electrons = 0;
    };
    struct Model {
        GaussianSum potential;
        std::optional<OperatorMatrix> matrix;
    };

    /// The functional's second derivatives on one batch: in the back end's memory, or on the host if that is short.
    using Kernel = std::variant<Buffer<double>, std::vector<double>>;

    using Visit = std::function<void(const GridBatch&, KeptFields&)>;

    /// Brings the densities on the grid up to date, and shows each batch.
    void follow(std::span<const DensityMatrix> densities, const Visit& visit);
    /// What is left of the back end's memory beside the packed matrices that the next build will make.
    [[nodiscard]] std::size_t room() const;
    /// The matrices that go with the fields of start().
    [[nodiscard]] Build first_build() const;
    /// Sets the fields to those of the free atoms.
    void start(const GridBatch& batch, KeptFields& fields);
    /// Adds to the last matrices what the densities on a batch have changed, and returns the batch's energy.
    double integrate(const GridBatch& batch, KeptFields& fields);
    void add_responses(std::span<const Kernel> kernels, const DensityBatch& trials, OperatorBatch& responses);

    Backend& backend_;
    const Grid& grid_;
    const Promolecule& atoms_;
    const DensityMatrix& atoms_density_;
    Functional functional_;
    const Accuracy& accuracy_;
    std::size_t lasting_room_;
    FieldShape shape_;
    Share share_;
    std::optional<GridShare> loaded_;
    std::optional<Model> model_;
    std::optional<Build> last_;
    int builds_ = 0;
    double load_seconds_ = 0, start_seconds_ = 0;
    Operations flops_;
};

}  // namespace hayate
