// The list of terms: each rank builds its share of all of them, and one reduction makes the Fock matrix whole.
// Ranks that have regions build their own blocks of it, and sum only the energies.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "core/errors.hpp"
#include "hamiltonian/accuracy.hpp"
#include "hamiltonian/anchor.hpp"
#include "hamiltonian/balance.hpp"
#include "hamiltonian/machine.hpp"
#include "hamiltonian/term.hpp"
#include "hamiltonian/wait_clock.hpp"

namespace hayate {

/// A sum over the ranks is not finite, so all of them throw this together.
struct NotANumber : MachineError {
    using MachineError::MachineError;
};

enum class BuildKind {
    fine,       ///< of the model's own terms
    rough,      ///< with stand-ins in place of the dear ones, and what their anchors add
    anchoring,  ///< a fine one that also makes the anchors anew
};

struct Fock {
    std::vector<OperatorMatrix> matrices;  ///< one for each density
    std::vector<PartValue> energies;
    double energy = 0;
    BuildKind kind = BuildKind::fine;
    std::vector<OperatorMatrix> jump{};  ///< by which anchoring has changed the rough builds' matrices
};

/// Takes trial densities to the whole first-order changes of the Fock matrices. Collective. Throws NotANumber.
using FockResponse = std::function<OperatorBatch(const DensityBatch&)>;

class Terms {
public:
    /// Collective. Makes a term whose region on this rank has a portion of the cost, as in Regions::cut().
    using Plan = std::function<std::unique_ptr<Term>(double portion)>;

    enum class Use {
        always,
        fine_builds,  ///< Rough builds have its anchor, and its stand-in if it has one.
        stand_in,     ///< for the term just before it
    };

    /// Terms with regions need the clock that sees their collective calls, and start with the balances.
    Terms(const Machine& machine, const PackedLayout& layout, WaitClock* clock = nullptr, RegionBalances balances = {})
        : machine_(machine), layout_(layout), clock_(clock), next_balances_(std::move(balances)) {}

    Term& add(std::unique_ptr<Term> term, Use use = Use::always) {
        return *terms_.emplace_back(std::move(term), use, Balance(machine_.ranks.size())).term;
    }
    /// Collective. A term whose work moves by a new plan, if it has regions. That takes as long as the first plan and
    /// the first build did, and so many seconds more.
    void add_planned(Part part, Plan plan, Use use = Use::always, double more_seconds = 0);
    template <class Kind, class... Arguments>
    Kind& add(Arguments&&... arguments) {
        return static_cast<Kind&>(add(std::make_unique<Kind>(std::forward<Arguments>(arguments)...)));
    }

    /// From the third build on, it first corrects the ranks' shares. It never does so at its end, since a term that
    /// moves may forget what it has built. It is a fine build unless it has rough ones. Throws NotANumber.
    [[nodiscard]] Fock build(std::span<const DensityMatrix> densities, Timings& timings,
                             BuildKind kind = BuildKind::fine);

    /// The sum of the terms' kernels, which lasts until the next build. See Term::linearise.
    [[nodiscard]] FockResponse linearise(std::span<const DensityMatrix> densities, ResponseRequest request,
                                         Timings& timings);

    /// Adds this rank's share.
    void add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient, Timings& timings) {
        for (const Entry& entry : terms_) {
            if (entry.use == Use::stand_in) continue;
            entry.term->add_gradient(densities, gradient);
            machine_.lap(timings, entry.term->part());
        }
    }

    [[nodiscard]] bool has_rough_builds() const {
        return std::ranges::any_of(terms_, [](const Entry& entry) { return entry.use != Use::always; });
    }
    /// For good. It frees the stand-ins and the anchors.
    void end_rough_builds();

    /// An SCF that starts over is in trouble, and rough builds must not add to that.
    void forget() {
        end_rough_builds();
        for (const Entry& entry : terms_) entry.term->forget();
    }

    void release() {
        for (const Entry& entry : terms_) entry.term->release();
    }

    /// The seconds that a whole build of one term takes, with its reduction.
    [[nodiscard]] double time_whole_build(Term& term, std::span<const DensityMatrix> densities) const;

    /// Of all terms on all ranks.
    [[nodiscard]] Operations flops() const { return total(&Term::flops, flops_of_replaced_); }
    [[nodiscard]] Operations whole_build_quartets() const { return total(&Term::whole_build_quartets, {}); }

    /// For another geometry, which is planned anew anyway: with the corrections that did not pay here.
    [[nodiscard]] const RegionBalances& next_balances() const { return next_balances_; }

private:
    struct Entry {
        Entry(std::unique_ptr<Term> made, Use when, Balance first)
            : term(std::move(made)), use(when), balance(std::move(first)) {}

        std::unique_ptr<Term> term;
        Use use;
        Balance balance;
        double seconds = 0;  ///< of this rank's own work in the last build
        Plan plan;           ///< only with regions
        double seconds_to_replan = 0;
    };

    [[nodiscard]] Operations total(Operations (Term::*count)() const, Operations own) const;
    [[nodiscard]] std::vector<OperatorMatrix> zeros(std::size_t count) const;
    /// Adds a term's share of a build, and returns that of the energy.
    double contribute(const Entry& entry, std::span<const DensityMatrix> densities, Fock& fock);
    void check_finite(std::span<const OperatorMatrix> matrices) const;
    void rebalance();
    void rebalance_regions(Entry& entry, std::span<const double> seconds, double cost_of_moving);

    const Machine& machine_;
    const PackedLayout& layout_;
    WaitClock* clock_;
    RegionBalances next_balances_;
    std::vector<Entry> terms_;
    std::map<Part, Anchor> anchors_;
    Operations flops_of_replaced_;
    int builds_ = 0;
};

/// Single precision overflows where double does not, so work that gives no number gets a second try in double.
/// `forget` drops what the first try has spoilt.
template <class Work, class Forget>
auto in_double_if_need_be(Accuracy& accuracy, const Work& work, const Forget& forget) {
    try {
        return work();
    } catch (const NotANumber&) {
        if (!accuracy.use_double()) throw;
    }
    forget();
    return work();
}

}  // namespace hayate
