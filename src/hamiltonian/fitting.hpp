// What a calculation fits, and the parts that its terms need for that.
#pragma once

#include <optional>

#include "core/fit_choice.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/machine.hpp"
#include "integrals/fitting/fit.hpp"
#include "integrals/fitting/fitted_coulomb.hpp"

namespace hayate {

struct FitModel {
    FitChoice choice;
    BasisSet auxiliary;
};

class Fitting {
public:
    /// Collective. `exchange` is the operator of the exact exchange that is to be fitted, if any.
    Fitting(const Machine& machine, const Basis& auxiliary, const PairList& pairs, Reduction& reduction,
            ExactExchange exchange, const Accuracy& accuracy);

    [[nodiscard]] int functions() const { return auxiliary_.size(); }
    /// The larger of the metrics'.
    [[nodiscard]] double shift() const;
    [[nodiscard]] const AuxiliaryBasis& auxiliary() const { return auxiliary_; }
    [[nodiscard]] const Metric& metric() const { return metric_; }
    [[nodiscard]] CoulombOperator& coulomb() { return coulomb_; }
    [[nodiscard]] const std::optional<Fit>& exchange() const { return exchange_; }
    /// The exchange operator over that of its fit.
    [[nodiscard]] double exchange_share() const { return exchange_share_; }

private:
    AuxiliaryBasis auxiliary_;
    Metric metric_;
    FittedCoulomb coulomb_;
    std::optional<Metric> attenuated_metric_;
    std::optional<Fit> exchange_;
    double exchange_share_ = 1;
};

}  // namespace hayate
