#include "hamiltonian/stand_ins.hpp"

#include "hamiltonian/hamiltonian.hpp"
#include "hamiltonian/seminumerical_exchange_term.hpp"

namespace hayate {
namespace {

GridChoice small_grid(std::string_view size, GridChoice::Pruning pruning) {
    GridChoice grid(size);
    grid.pruning = pruning;
    grid.shell_cut = 1e-4;
    grid.grows_with_row = true;
    return grid;
}

}  // namespace

GridChoice small_xc_grid() { return small_grid("30,86", {{14, 26, 50}, 26}); }

// Where exact exchange is strong, the smaller grid would miss so much that an SCF took more anchors.
GridChoice small_exchange_grid(ExactExchange form) {
    constexpr double most_for_smaller = 0.3;
    const bool is_mild = std::max(std::abs(form.full), std::abs(form.full + form.attenuated)) <= most_for_smaller;
    return is_mild ? small_grid("20,50", {{6, 14, 26}, 26}) : small_grid("25,50", {{14, 26, 50}, 26});
}

ResponseStandIns::ResponseStandIns(const Hamiltonian& hamiltonian) {
    const KohnShamModel& model = hamiltonian.model();
    const Accuracy& accuracy = hamiltonian.accuracy();
    const auto plan = [&](std::optional<Grid>& grid, const GridChoice& choice) -> const Grid& {
        return grid.emplace(hamiltonian.pairs().division(), hamiltonian.machine().ranks, hamiltonian.basis(),
                            accuracy.applied_to(choice));
    };
    if (hamiltonian.grid()) {
        const Promolecule& atoms = hamiltonian.promolecule();
        terms_.push_back(std::make_unique<XcTerm>(plan(xc_grid_, small_xc_grid()), atoms, atoms.density(),
                                                  model.functional, accuracy, hamiltonian.machine().matrix_bytes));
    }
    const ExactExchange form = model.functional.exact_exchange();
    if (form.any() && model.gains_by_rough_exchange()) {
        terms_.push_back(std::make_unique<SeminumericalExchangeTerm>(plan(exchange_grid_, small_exchange_grid(form)),
                                                                     hamiltonian.basis(), hamiltonian.pairs().layout(),
                                                                     form, accuracy, true));
    }
}

ResponseRequest ResponseStandIns::request() const {
    constexpr double rough_error = 1e-3;
    return {.error = rough_error, .stand_ins = terms_};
}

}  // namespace hayate
