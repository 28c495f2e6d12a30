#include "driver/tasks/hessians.hpp"

namespace hayate {

bool Hessians::has(const std::string& name, const Positions& centre) const {
    return journal_.sums(name, centre).missing(plan_.moving).empty();
}

std::optional<SecondDerivatives> Hessians::at(const std::string& name, const Sample& centre) {
    const Stopwatch watch;
    bool is_whole = true;
    if (has(name, centre.positions)) {
        log_.write("\nThe Hessian is the checkpoint's.");
    } else if (last_ && distance(last_->derivatives.centre, centre.positions) <= same_place &&
               std::abs(last_->energy - centre.energy) < same_state) {
        log_.write("\nThe Hessian is the last one, since the geometry and the state are the same.");
        journal_.record(name, last_->derivatives);
    } else {
        is_whole = complete(name, centre.positions);
    }
    seconds_ = seconds_.value_or(0) + watch.seconds();
    if (!is_whole) return std::nullopt;
    return last_.emplace(Finished{centre.energy, journal_.sums(name, centre.positions)}).derivatives;
}

bool Hessians::complete(const std::string& name, const Positions& centre) {
    if (plan_.why_differences) return add_differences(name, centre, *plan_.why_differences);
    if (journal_.sums(name, centre).has_differences())
        return add_differences(name, centre, "the checkpoint has begun so");
    // Each run repeats the derivative integrals. The second of these has had all of its time for them.
    if (journal_.sums(name, centre).fruitless_runs >= 2 && !plan_.insists_on_analytic)
        return add_differences(name, centre, "two runs have ended before they could save an analytic row");
    const HessianEnd end = add_analytic_rows(name, centre);
    if (end == HessianEnd::unconverged) log_.stop("the SCF or the coupled equations of the Hessian have not converged");
    if (end == HessianEnd::done || end == HessianEnd::unconverged) return end == HessianEnd::done;
    const std::string_view why = end == HessianEnd::too_large ? "the coupled equations do not fit the memory"
                                                              : "the state is too near to an instability";
    if (plan_.insists_on_analytic) log_.stop(fmt::format("there is no analytic Hessian, since {}", why));
    return !plan_.insists_on_analytic && add_differences(name, centre, why);
}

HessianEnd Hessians::add_analytic_rows(const std::string& name, const Positions& centre) {
    HessianRequest request{plan_.moving, {}};
    for (const int displacement : journal_.sums(name, centre).missing(plan_.moving)) {
        if (request.missing.empty() || request.missing.back() != displacement / 6)
            request.missing.push_back(displacement / 6);
    }
    journal_.begin_rows(name);
    journal_.save_if_due();
    log_.write(fmt::format("\nThe analytic Hessian, for {} of {} atoms", request.missing.size(), centre.size()));
    Log::Progress progress(log_, "atoms have their derivative integrals", int(request.atoms.size()));
    request.on_integrals = [&](int atoms) {
        if (progress.advance(atoms))
            progress = {log_, "atoms have their coupled equations solved", int(request.missing.size())};
    };
    request.on_rows = [&](std::span<const HessianRow> rows) {
        for (const auto& [coordinate, slopes, dipole_slope] : rows)
            journal_.record_row(name, coordinate, slopes, dipole_slope);
        journal_.save_if_due();
        progress.advance(int(rows.size()) / 3);
    };
    return calculator_.analytic_hessian(centre, request);
}

bool Hessians::add_differences(const std::string& name, const Positions& centre, std::string_view why) {
    const std::vector<int> missing = journal_.sums(name, centre).missing(plan_.moving);
    const int workers = calculator_.workers();
    log_.write(fmt::format("\nThe Hessian, from {} displaced gradients{}, since {}", missing.size(),
                           workers > 1 ? fmt::format(" that {} ranks share", workers) : "", why));
    Log::Progress progress(log_, "gradients are done", int(missing.size()));
    for (auto next = missing.begin(); next < missing.end();) {
        const std::vector<int> round(next, next + std::min<std::ptrdiff_t>(workers, missing.end() - next));
        next += std::ssize(round);
        const std::vector<Displaced> found = calculator_.displace(centre, round);
        for (const auto& [number, gradient, dipole] : found) journal_.record(name, number, gradient, dipole);
        if (found.size() < round.size()) {
            log_.stop("the SCF has not converged at a displaced geometry");
            return false;
        }
        progress.advance(int(round.size()));
    }
    return true;
}

}  // namespace hayate
