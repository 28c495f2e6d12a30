// The time of whole builds of seminumerical exchange and of its gradient, stage by stage, at the SCF's density. The
// analytic engine gives their errors. It takes the program's own command line.
#include <fmt/ranges.h>

#include "built_term.hpp"
#include "core/components.hpp"
#include "hamiltonian/seminumerical_exchange_term.hpp"

namespace hayate {
namespace {

using Stage = GridExchange::Stage;

/// Prints the cells of a row up to the stages' times. Those come from a run of their own, which waits after each stage.
void profile(std::string_view name, const GridExchange& exchange, GridExchange::Request request,
             const std::function<void(const GridExchange::Request&)>& run) {
    Backend& backend = exchange.grid().backend();
    std::array<double, int(Stage::forces) + 1> seconds{};
    run(request);  // a kernel's first launch loads it
    backend.wait();
    Stopwatch watch;
    run(request);
    backend.wait();
    const double whole = std::exchange(watch, {}).seconds();
    request.after = [&](Stage stage) {
        backend.wait();
        seconds[int(stage)] += std::exchange(watch, {}).seconds();
    };
    run(request);
    fmt::print("| {} | {} | {:.4f} | {:.4f} |", name, exchange.grid().total_points(), whole, fmt::join(seconds, " | "));
}

double largest_difference(std::span<const double> a, std::span<const double> b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(std::abs(a[i] - b[i]), largest);
    return largest;
}

void measure(const Options& options) {
    const KohnShamModel model = read_model(options);
    if (!model.exchange_grid) throw InputError("give --exchange seminumerical");
    Solved solved(options, model, model.size());
    Backend& backend = solved.machine.backend;
    const Hamiltonian& hamiltonian = solved.hamiltonian;
    const Stopwatch plan;
    const auto term_on = [&](const std::optional<Grid>& grid, bool stands_in) {
        return SeminumericalExchangeTerm(grid.value(), hamiltonian.basis(), hamiltonian.pairs().layout(),
                                         model.functional.exact_exchange(), hamiltonian.accuracy(), stands_in);
    };
    const SeminumericalExchangeTerm fine = term_on(hamiltonian.exchange_grid(), false),
                                    stand_in = term_on(hamiltonian.rough_exchange_grid(), true);
    fmt::print("The pairs and patches take {:.4f} s to plan.\n", plan.seconds());
    const std::span<const DensityMatrix> densities = solved.result.densities;

    ExchangeTerm analytic(hamiltonian.pairs(), hamiltonian.basis(), model.functional.exact_exchange(),
                          hamiltonian.promolecule().density(), hamiltonian.accuracy());
    std::ignore = whole_build(backend, analytic, densities.front());
    const BuiltTerm exact(backend, analytic, densities.front());
    std::vector<Vec3> exact_gradient(model.molecule.atoms.size()), gradient;
    const Stopwatch watch;
    analytic.add_gradient(densities, exact_gradient);
    fmt::print("The analytic engine takes {:.4f} s, and {:.4f} s for the gradient.\n\n", exact.seconds,
               watch.seconds());

    fmt::print(
        "| | points | seconds | lists | X | F = D X | G = A F | X G | forces | flop | energy | largest element |\n");
    fmt::print("|---|---|---|---|---|---|---|---|---|---|---|---|\n");
    for (const SeminumericalExchangeTerm* term : {&stand_in, &fine}) {
        const GridExchange& exchange = term->engine();
        std::vector<OperatorMatrix> matrices;
        Operations flops;
        profile(term == &fine ? "fine grid" : "small grid", exchange, term->request(1),
                [&](const auto& request) { matrices = exchange.matrices(densities, request, flops = {}); });
        fmt::print(" {:.1e} | {:+.1e} | {:.1e} |\n", flops.in_single + flops.in_double,
                   expectation(densities.front(), matrices.front()) / 2 - exact.energy,
                   largest_difference(matrices.front().download(), exact.matrix));
    }
    profile("gradient", fine.engine(), fine.request(1), [&](const auto& request) {
        gradient.assign(exact_gradient.size(), {});
        fine.engine().add_gradient(densities, request, gradient);
    });
    fmt::print(" | | {:.1e} |\n", largest_difference(components(gradient), components(exact_gradient)));
}

}  // namespace
}  // namespace hayate

int main(int argc, char** argv) { return hayate::run_benchmark(argc, argv, hayate::measure); }
