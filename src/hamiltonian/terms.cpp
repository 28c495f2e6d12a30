#include "hamiltonian/terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace hayate {

void Terms::add_planned(Part part, Plan plan, Use use, double more_seconds) {
    if (!layout_.is_divided()) return void(add(plan(1), use));
    const Balance balance = next_balances_.of(part, machine_.ranks.size());
    const Stopwatch watch;
    Entry& entry = terms_.emplace_back(plan(balance.portion(machine_.ranks.rank())), use, balance);
    machine_.backend.wait();
    entry.seconds_to_replan = watch.seconds() + more_seconds;
    entry.plan = std::move(plan);
}

Fock Terms::build(std::span<const DensityMatrix> densities, Timings& timings, BuildKind kind) {
    Fock fock{zeros(densities.size()), {}, 0, has_rough_builds() ? kind : BuildKind::fine};
    // The first build loads kernels, and has only the free atoms' density, so its times say nothing.
    if (builds_ > 1 && machine_.ranks.size() > 1) {
        rebalance();
        machine_.lap(timings, Part::moving_work);
    }
    // The clock costs the halos their overlap, so it runs only in those builds after which regions may move.
    if (clock_ != nullptr) clock_->run(builds_ > 0 && builds_ + 1 < builds_until_settled);
    const auto own_time = [&] { return timings.total() - (clock_ != nullptr ? clock_->seconds() : 0); };
    if (fock.kind == BuildKind::anchoring) {
        fock.jump = zeros(densities.size());
        for (const auto& [part, anchor] : std::exchange(anchors_, {})) anchor.add_to(-1, fock.jump);
    }
    std::vector<double> energies;
    for (Entry& entry : terms_) {
        const double start = own_time();
        energies.push_back(contribute(entry, densities, fock));
        machine_.lap(timings, entry.term->part());
        const bool was_built =
            entry.use == Use::always || fock.kind != (entry.use == Use::stand_in ? BuildKind::fine : BuildKind::rough);
        entry.seconds = was_built ? std::max(own_time() - start, 0.0) : 0;
        if (builds_ == 0) entry.seconds_to_replan += entry.seconds;
    }
    if (clock_ != nullptr) clock_->run(false);
    machine_.ranks.sum(energies);
    timings.lap(Part::waiting_for_ranks);
    for (OperatorMatrix& matrix : fock.matrices) machine_.complete(matrix);
    if (fock.kind == BuildKind::anchoring) {
        for (const auto& [part, anchor] : anchors_) anchor.add_to(1, fock.jump);
        for (OperatorMatrix& matrix : fock.jump) machine_.complete(matrix);
    }
    machine_.lap(timings, Part::sums_over_ranks);
    ++builds_;
    for (std::size_t t = 0; t < terms_.size(); ++t) {
        const Part part = terms_[t].term->part();
        if (!std::isfinite(energies[t]))
            throw NotANumber(fmt::format("the {} energy is not a number", names_of(part).label));
        if (terms_[t].use != Use::stand_in) fock.energies.push_back({part, 0});
        fock.energies.back().value += energies[t];
        fock.energy += energies[t];
    }
    check_finite(fock.matrices);
    return fock;
}

double Terms::contribute(const Entry& entry, std::span<const DensityMatrix> densities, Fock& fock) {
    Term& term = *entry.term;
    const bool stands_in = entry.use == Use::stand_in;
    if (entry.use == Use::always || fock.kind == (stands_in ? BuildKind::rough : BuildKind::fine))
        return term.add(densities, fock.matrices);
    if (fock.kind == BuildKind::anchoring) {
        std::vector<OperatorMatrix> own = zeros(densities.size());
        const double energy = term.add(densities, own);
        if (!stands_in) anchors_.emplace(term.part(), zeros(densities.size()));
        anchors_.at(term.part()).include(stands_in ? -1 : 1, energy, own, densities);
        if (stands_in) return 0;
        for (std::size_t spin = 0; spin < own.size(); ++spin) fock.matrices[spin].add(1, own[spin]);
        return energy;
    }
    if (stands_in || anchors_.empty()) return 0;
    const Anchor& anchor = anchors_.at(term.part());
    anchor.add_to(1, fock.matrices);
    return anchor.energy(densities);
}

void Terms::end_rough_builds() {
    anchors_.clear();
    for (Entry& entry : terms_) {
        if (entry.use == Use::stand_in) flops_of_replaced_ += entry.term->flops();
        if (entry.use == Use::fine_builds) entry.use = Use::always;
    }
    std::erase_if(terms_, [](const Entry& entry) { return entry.use == Use::stand_in; });
}

FockResponse Terms::linearise(std::span<const DensityMatrix> densities, ResponseRequest request, Timings& timings) {
    std::vector<std::pair<Part, ResponseKernel>> kernels;
    for (const Entry& entry : terms_) {
        const Part part = entry.term->part();
        if (entry.use == Use::stand_in || (part == Part::nonlocal_correlation && !request.stand_ins.empty())) continue;
        const auto stand_in = std::ranges::find(request.stand_ins, part, &Term::part);
        Term& term = stand_in != request.stand_ins.end() ? **stand_in : *entry.term;
        if (ResponseKernel kernel = term.linearise(densities, request)) kernels.emplace_back(part, std::move(kernel));
        machine_.lap(timings, part);
    }
    return [this, kernels = std::move(kernels), &timings](const DensityBatch& trials) {
        OperatorBatch responses{trials.spins};
        for (const DensityMatrix& trial : trials.matrices)
            responses.matrices.push_back(OperatorMatrix::zeros(layout_, trial.symmetry()));
        for (const auto& [part, kernel] : kernels) {
            kernel(trials, responses);
            machine_.lap(timings, part);
        }
        for (OperatorMatrix& matrix : responses.matrices) machine_.complete(matrix);
        machine_.lap(timings, Part::sums_over_ranks);
        check_finite(responses.matrices);
        return responses;
    };
}

void Terms::check_finite(std::span<const OperatorMatrix> matrices) const {
    for (const OperatorMatrix& matrix : matrices) {
        if (!std::isfinite(squared_norm(matrix))) throw NotANumber("the Fock matrix is not a number");
    }
}

void Terms::rebalance() {
    const std::size_t ranks = machine_.ranks.size(), rank = machine_.ranks.rank();
    // For each term, all ranks' seconds and then their costs. Each has one rank's value, so the sums are exact.
    std::vector<double> table(terms_.size() * 2 * ranks);
    for (std::size_t t = 0; t < terms_.size(); ++t) {
        const Entry& entry = terms_[t];
        table[2 * t * ranks + rank] = entry.seconds;
        table[(2 * t + 1) * ranks + rank] =
            entry.plan ? entry.seconds_to_replan
                       : entry.term->cost_of_moving().value_or(std::numeric_limits<double>::max());
    }
    machine_.ranks.sum(table);
    for (std::size_t t = 0; t < terms_.size(); ++t) {
        const auto row = [&](std::size_t which) { return std::span(table).subspan((2 * t + which) * ranks, ranks); };
        Entry& entry = terms_[t];
        if (std::ranges::max(row(0)) == 0) continue;  // it had no part in the last build
        if (entry.plan) {
            if (builds_ < builds_until_settled) rebalance_regions(entry, row(0), std::ranges::max(row(1)));
        } else if (entry.balance.correct(row(0), std::ranges::max(row(1)))) {
            entry.term->take(entry.balance.share(int(rank)));
        }
    }
}

// A term and its stand-in move together. A stand-in that started anew would no longer fit its anchor.
void Terms::rebalance_regions(Entry& entry, std::span<const double> seconds, double cost_of_moving) {
    Balance next = entry.balance;
    next.correct(seconds, 0);
    next_balances_.set(entry.term->part(), next);
    const bool is_anchored = entry.use != Use::always && !anchors_.empty();
    if (is_anchored || !entry.balance.correct(seconds, cost_of_moving)) return;
    const Part part = entry.term->part();
    for (Entry& moved : terms_) {
        if (moved.term->part() != part) continue;
        moved.balance = next;
        flops_of_replaced_ += moved.term->flops();
        moved.term.reset();  // the next may need its memory
        moved.term = moved.plan(next.portion(machine_.ranks.rank()));
    }
}

double Terms::time_whole_build(Term& term, std::span<const DensityMatrix> densities) const {
    term.forget();
    machine_.backend.wait();
    std::ignore = machine_.ranks.total(0);  // the ranks start together
    const Stopwatch watch;
    std::vector<OperatorMatrix> matrices = zeros(densities.size());
    const double energy = term.add(densities, matrices);
    for (OperatorMatrix& matrix : matrices) machine_.complete(matrix);
    machine_.backend.wait();
    std::ignore = machine_.ranks.total(energy);
    return watch.seconds();
}

Operations Terms::total(Operations (Term::*count)() const, Operations own) const {
    for (const Entry& entry : terms_) own += (*entry.term.*count)();
    return {machine_.ranks.total(own.in_single), machine_.ranks.total(own.in_double)};
}

std::vector<OperatorMatrix> Terms::zeros(std::size_t count) const {
    std::vector<OperatorMatrix> matrices(count);
    for (OperatorMatrix& matrix : matrices) matrix = OperatorMatrix::zeros(layout_);
    return matrices;
}

}  // namespace hayate
