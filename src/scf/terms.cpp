#include "scf/terms.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"

namespace hayate {

Fock Terms::build(std::span<const Packed> densities, Timings& timings) {
    Fock fock{zeros(densities.size()), {}};
    std::vector<double> energies;
    for (const auto& term : terms_) {
        energies.push_back(term->add(densities, fock.matrices));
        machine_.lap(timings, term->name());
    }
    for (Packed& matrix : fock.matrices) machine_.reduction.sum(matrix);
    machine_.ranks.sum(energies);
    machine_.lap(timings, "sums over ranks");
    for (std::size_t t = 0; t < terms_.size(); ++t) {
        if (!std::isfinite(energies[t]))
            throw MachineError(fmt::format("the {} energy is not a number", terms_[t]->name()));
        fock.energies.push_back({terms_[t]->name(), energies[t]});
        fock.energy += energies[t];
    }
    return fock;
}

double Terms::time_whole_build(Term& term, std::span<const Packed> densities) const {
    term.forget();
    machine_.backend.wait();
    std::ignore = machine_.ranks.total(0);  // the ranks start together
    const Stopwatch watch;
    std::vector<Packed> matrices = zeros(densities.size());
    const double energy = term.add(densities, matrices);
    for (Packed& matrix : matrices) machine_.reduction.sum(matrix);
    machine_.backend.wait();
    std::ignore = machine_.ranks.total(energy);
    return watch.seconds();
}

Operations Terms::flops() const {
    Operations total;
    for (const auto& term : terms_) total += term->flops();
    return {machine_.ranks.total(total.in_single), machine_.ranks.total(total.in_double)};
}

std::vector<Packed> Terms::zeros(std::size_t count) const {
    std::vector<Packed> matrices(count);
    for (Packed& matrix : matrices) matrix = layout_.zeros();
    return matrices;
}

}  // namespace hayate
