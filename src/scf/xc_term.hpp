// Exchange and correlation on a grid. The density there starts as the free atoms', in double precision. Only its
// changes, and those of the potential, pass through single precision, so rounding fades as the SCF converges.
#pragma once

#include <optional>

#include "integrals/pair_list.hpp"
#include "scf/accuracy.hpp"
#include "scf/promolecule.hpp"
#include "scf/term.hpp"
#include "xc/functional.hpp"
#include "xc/grid.hpp"

namespace hayate {

class XcTerm final : public Term {
public:
    XcTerm(const PairList& pairs, const Grid& grid, const Promolecule& atoms, Functional functional,
           const Accuracy& accuracy);

    /// Leaves to the grid only what a model potential with an analytic matrix does not cover. Call it before add().
    void use_model_potential();

    [[nodiscard]] std::string name() const override { return "exchange-correlation"; }
    double add(std::span<const Packed> densities, std::span<Packed> focks) override;
    void forget() override { last_.reset(); }
    [[nodiscard]] Operations flops() const override { return flops_; }

    /// The last density's integral over this rank's points.
    [[nodiscard]] double electrons() const;

private:
    struct Build {
        Packed density, matrix;
        Field grid_density, potential;
    };
    struct Model {
        Buffer<double> on_grid;
        Packed matrix;
    };

    [[nodiscard]] Buffer<XcValue> libxc_values(const Field& density) const;

    Backend& backend_;
    const PairList& pairs_;
    const Grid& grid_;
    const Promolecule& atoms_;
    Functional functional_;
    const Accuracy& accuracy_;
    std::optional<Model> model_;
    std::optional<Build> last_;
    Operations flops_;
};

}  // namespace hayate
