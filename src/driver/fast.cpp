#include "driver/fast.hpp"

#include <set>

#include "core/errors.hpp"
#include "io/basis/basis_library.hpp"

namespace hayate {
namespace {

/// Exact integrals cost the fourth power of an atom's primitive functions, and the approximations the second. Carbon
/// has 24 of them in def2-SVP, 30 in def2-SVPD and 46 in def2-TZVP. A user's own set may lack carbon, so it is not
/// looked at.
bool is_large(const BasisSet& basis) {
    constexpr int carbon = 6, least_primitives = 30;
    if (!bundled_basis_covers(basis.name, {carbon})) return true;
    const BasisSet set = load_basis(basis.name, {carbon}, AngularForm::spherical);
    std::set<std::pair<int, double>> primitives;
    for (const Shell& shell : set.shells.at(carbon)) {
        for (const double exponent : shell.exponents) primitives.emplace(shell.l, exponent);
    }
    int functions = 0;
    for (const auto& [l, exponent] : primitives) functions += 2 * l + 1;
    return functions >= least_primitives;
}

}  // namespace

Options with_fast_choices(Options options, ExactExchange exchange, const BasisSet& basis) {
    if (options.fast && is_large(basis)) {
        if (!options.has(&Options::fit)) options.fit = FitChoice::j;
        if (!options.has(&Options::exchange) && exchange.any() && options.fit != FitChoice::jk)
            options.exchange = ExchangeChoice::seminumerical;
    }
    refuse_idle_details(options);
    return options;
}

void refuse_idle_details(const Options& options) {
    const std::string besides = options.fast ? ", which --fast has not chosen for this job" : "";
    if (options.aux_basis && options.fit == FitChoice::none)
        throw InputError("--aux-basis needs --fit j or jk" + besides);
    if (options.exchange_grid && options.exchange != ExchangeChoice::seminumerical)
        throw InputError("--exchange-grid needs --exchange seminumerical" + besides);
}

}  // namespace hayate
