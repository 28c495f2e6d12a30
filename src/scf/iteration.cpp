#include "scf/iteration.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>

#include "scf/diagonalisation.hpp"
#include "scf/diis.hpp"
#include "scf/ediis.hpp"
#include "scf/progress.hpp"
#include "scf/purification.hpp"
#include "scf/rough_builds.hpp"
#include "scf/solution.hpp"

namespace hayate {
namespace {

/// In hartree, or about 3,000 K: levels that are a small gap apart share their electrons.
constexpr double temperature = small_gap / 2;

class Iteration {
public:
    Iteration(Cycles& cycles, ScfResult& result)
        : cycles_(cycles),
          machine_(cycles.machine),
          spins_(cycles.problem.spins),
          result_(result),
          diis_(machine_.distribution, cycles.problem.layout, machine_.diis_depth),
          ediis_(machine_.diis_depth),
          progress_(cycles),
          rough_builds_(cycles),
          doubtful_(cycles.always_checks() || spins_.kind == Spins::Kind::restricted_open ||
                    (spins_.count() == 2 && cycles.checks_stability())) {
        const Orthogonaliser& orthogonaliser = cycles.problem.orthogonaliser;
        result.purified = orthogonaliser.factor() != nullptr && !cycles.problem.mixed_guess && !cycles.spurious.any() &&
                          spins_.beta > 0 && spins_.alpha < orthogonaliser.orbitals();
        for (int spin = 0; spin < spins_.count(); ++spin) {
            diagonalisations_.emplace_back(cycles, spins_.occupied(spin));
            if (result.purified) purifications_.emplace_back(cycles, *orthogonaliser.factor(), spins_.occupied(spin));
        }
    }

    std::optional<Unfinished> run() {
        if (const NearbyOrbitals* nearby = cycles_.problem.nearby; nearby != nullptr && has_history(*nearby)) {
            take_up(*nearby->history);
        } else if (nearby != nullptr) {
            adopt(*nearby);
            if (nearby->delicate) return Unfinished{occupied(), false};
        } else if (!start_from_guess()) {
            return std::nullopt;
        }
        for (;;) {
            const Fock fock = build_fock();  // F[D]
            Cycle cycle = record(fock);      // its energy, and the error F D S - S D F
            const Verdict verdict = judge(cycle);
            const bool outgrown = outgrows_its_exchange(cycle, verdict == Verdict::settled);
            if (outgrown && cycles_.left() > 1) return leave_the_range(cycle, diagonalises());
            if (verdict == Verdict::settled || cycles_.left() == 1)
                return conclude(fock, cycle, verdict == Verdict::settled && !outgrown);
            if (std::optional<Unfinished> rest = leave_to_newton(cycle, verdict)) return rest;
            occupy(extrapolated_fock(cycle, verdict));  // P fills the lowest levels of F, which is from DIIS
            make_densities();                           // D = n P
            cycles_.end(cycle);
        }
    }

private:
    using Verdict = Progress::Verdict;
    enum class Smearing { unused, on, over };

    [[nodiscard]] bool diagonalises() const { return purifications_.empty(); }
    [[nodiscard]] DensitySolver& solver(int spin) {
        if (diagonalises()) return diagonalisations_[spin];
        return purifications_[spin];
    }

    [[nodiscard]] bool is_rough() const { return !diagonalises() && purifications_.front().is_rough(); }

    /// Levels that lie close need the model's own terms to sort them, and so does the last energy of a stopped SCF.
    [[nodiscard]] BuildKind next_build() {
        if (smearing_ == Smearing::on || (cycles_.left() == 1 && diagonalises())) rough_builds_.wind_up();
        return rough_builds_.next();
    }

    [[nodiscard]] Fock build_fock() {
        const BuildKind kind = next_build();
        return balanced() || is_rough() ? cycles_.build_guess(result_.densities, kind)
                                        : cycles_.build(result_.densities, kind);
    }

    /// It also offers the cycle's orbitals for a checkpoint.
    [[nodiscard]] Verdict judge(const Cycle& cycle) {
        const double noise = diagonalises() ? 0 : purifications_.front().roughness();
        const Verdict verdict = machine_.ranks.agree(progress_.judge(cycle, ediis_.rise() - noise));
        if (smearing_ != Smearing::on) offer([&] { return history_after(cycle, verdict); });
        return verdict;
    }

    /// A history takes longer to gather than the projectors, so only the last cycle pays for one.
    void offer(const std::function<ScfHistory()>& history) {
        const bool last = cycles_.left() == 1;
        const auto with_history = [&] {
            NearbyOrbitals kept = under_way();
            if (last && !diagonalises()) kept.history = std::make_shared<ScfHistory>(history());
            return kept;
        };
        cycles_.offer(with_history, last);
    }

    [[nodiscard]] NearbyOrbitals under_way() {
        NearbyOrbitals kept{{}, false, false};
        for (const Purification& purification : purifications_) kept.projectors.push_back(purification.stored());
        if (diagonalises())
            kept.coefficients = gather_orbitals(machine_, spins_, [&](int spin) { return solver(spin).occupied(); });
        return kept;
    }

    [[nodiscard]] ScfHistory history_before(const Diis::Whole& next_fock, const Cycle& cycle) const {
        const ScfWatch* watch = cycles_.settings.watch;
        ScfHistory history{
            .subspaces = diis_.stored(machine_.ranks, next_fock, watch != nullptr ? watch->spool_folder() : ""),
            .outlooks = {},
            .energies = ediis_.stored(),
            .tally = progress_.tally,
            .energy = cycle.energy,
            .gradient = cycle.gradient_norm.value_or(Tally::unknown),
            .error_blocks = purifications_.front().error_blocks(),
            .exchange_range = cycles_.problem.exchange_range,
            .cycles = earlier_cycles_ + cycles_.done() + 1,
            .tightenings = cycles_.tightenings(),
            .sorted = smearing_ == Smearing::over,
            .doubtful = doubtful_};
        for (const Purification& purification : purifications_) history.outlooks.push_back(purification.outlook());
        return history;
    }

    /// As extrapolated_fock() would leave the iteration.
    [[nodiscard]] ScfHistory history_after(const Cycle& cycle, Verdict verdict) const {
        ScfHistory history = history_before(mixture(verdict), cycle);
        history.climbing = verdict == Verdict::climbing;
        if (history.climbing && spins_.count() == 2) history.doubtful = true;
        if (verdict == Verdict::cooling) {
            history.sorted = true;
            history.energies.clear();
            for (StoredSubspace& subspace : history.subspaces) subspace.entries.clear();
        }
        return history;
    }

    /// One whose matrices are laid out as this SCF's are.
    [[nodiscard]] bool has_history(const NearbyOrbitals& nearby) const {
        if (diagonalises() || !nearby.history) return false;
        const auto& [next_fock, entries] = nearby.history->subspaces.front();
        const Blocking& blocking = cycles_.problem.orthogonaliser.factor()->blocking();
        const int blocks = purifications_.front().error_blocks();
        const Index error_size = std::min(Index(blocks) * block_elements, folded_size);
        return machine_.ranks.agree(Index(next_fock.size()) == cycles_.problem.layout.total_size() &&
                                    nearby.projectors.front().blocks.function_at == blocking.function_at() &&
                                    nearby.history->error_blocks == blocks &&
                                    (entries.empty() || std::ssize(entries.front().error) == error_size));
    }

    /// Makes the densities that the SCF of a history would have made next.
    void take_up(const ScfHistory& history) {
        cycles_.take_up(history);
        earlier_cycles_ = history.cycles;
        for (int spin = 0; spin < spins_.count(); ++spin) purifications_[spin].restore(history.outlooks[spin]);
        ediis_.restore(history.energies);
        progress_.tally = history.tally;
        result_.energy = history.energy;
        step_ = history.climbing ? Cycle::Step::ediis : Cycle::Step::diis;
        if (history.sorted) smearing_ = Smearing::over;
        doubtful_ = doubtful_ || history.doubtful;
        Diis::Parts next = diis_.restore(machine_.ranks, history.subspaces);
        rough_builds_.expect(history.gradient);
        if (rough_builds_.next() == BuildKind::anchoring) {  // the entries may have had an anchor, which is lost
            diis_.clear();
            ediis_.clear();
        }
        if (history.gradient == Tally::unknown) diis_.start_from(next);  // that cycle was the guess
        occupy(std::move(next));
        result_.densities.resize(spins_.count());
        make_densities();
        cycles_.lap(Part::orbitals_and_density);
    }

    /// After the last cycle: the result is final, or goes on to Newton's method or to the check of its stability.
    std::optional<Unfinished> conclude(const Fock& fock, const Cycle& cycle, bool settled) {
        if (balanced()) return hand_over(cycle, occupied(), false);
        if (settled && doubtful_ && cycles_.checks_stability() && machine_.holds_dense)
            return hand_over(cycle, occupied(), true);
        for (int spin = 0; settled && spin < spins_.count(); ++spin) solver(spin).check_idempotent();
        const bool trusted = fills_lowest_levels(fock) && settled;
        if (trusted && may_be_a_saddle()) {
            if (machine_.holds_dense) return hand_over(cycle, occupied(), true);
            result_.stability = {Stability::Verdict::undecided, {}};
        }
        result_.converged = trusted;
        if (!trusted && cycles_.left() > 1 && machine_.holds_dense) return hand_over(cycle, occupied(), false);
        finish(cycle);
        return std::nullopt;
    }

    /// It costs half a cycle's products, so it is asked once the density has its shape, now and then, and at the end.
    [[nodiscard]] bool outgrows_its_exchange(const Cycle& cycle, bool settled) const {
        if (!std::isfinite(cycles_.problem.exchange_range)) return false;
        if (diagonalises()) return true;
        if (!settled && (cycle.smeared || (earlier_cycles_ + cycles_.done()) % 10 != 3)) return false;
        return machine_.ranks.agree(std::ranges::any_of(purifications_, &Purification::reaches_too_far));
    }

    std::nullopt_t leave_the_range(const Cycle& cycle, bool needs_orbitals) {
        result_.outgrown = {needs_orbitals, diagonalises() ? std::nullopt : std::optional(under_way())};
        cycles_.end(cycle);
        return std::nullopt;
    }

    /// A restricted open shell goes once it is near. Others go if they get no further, unless more accuracy may help.
    std::optional<Unfinished> leave_to_newton(Cycle& cycle, Verdict verdict) {
        if (verdict == Verdict::near && spins_.kind == Spins::Kind::restricted_open)
            return hand_over(cycle, occupied(), false);
        if (verdict != Verdict::stalled && verdict != Verdict::noisy) return std::nullopt;
        progress_.start_over();
        cycle.tightened = cycles_.tighten();
        if (!machine_.holds_dense || (verdict == Verdict::noisy && cycle.tightened && !doubtful_)) return std::nullopt;
        return hand_over(cycle, lowest_.empty() ? occupied() : std::move(lowest_), false);
    }

    /// The first cycle, in which each spin has its share of the guess, or its own. False if it is also the last.
    bool start_from_guess() {
        const ScfProblem& problem = cycles_.problem;
        const std::span<const DensityMatrix> guess =
            problem.carried.empty() ? std::span(&problem.guess, 1) : problem.carried;
        const bool by_spin = guess.size() == 2;
        for (int spin = 0; spin < spins_.count(); ++spin)
            result_.densities.push_back(by_spin ? guess[spin].clone() : (1.0 / spins_.count()) * guess.front());
        if (!problem.carried.empty()) rough_builds_.expect(0);
        const Fock fock = cycles_.build_guess(result_.densities, next_build());
        rough_builds_.note(fock, 0);
        rough_builds_.expect(INFINITY);
        result_.energy = fock.energy;
        result_.energies = fock.energies;
        const Cycle cycle{Cycle::Step::guess, fock.energy};
        std::optional<ScfHistory> history;
        if (cycles_.left() == 1 && !diagonalises()) history = history_before(fock.matrices, cycle);
        if (diagonalises() && !by_spin && spins_.count() == 2) {
            diagonalisations_.front().solve(fock.matrices.front());
            diagonalisations_.back().copy_from(diagonalisations_.front());
        } else {
            follow(fock.matrices);
        }
        if (history) offer([&] { return std::move(*history); });
        if (cycles_.left() == 1) {
            finish(cycle);
            return false;
        }
        if (problem.mixed_guess && !by_spin) {
            diagonalisations_.front().mix_frontier(1);
            diagonalisations_.back().mix_frontier(-1);
            smearing_ = Smearing::over;  // it would undo the mixing
        } else {
            diis_.start_from(fock.matrices);
        }
        make_densities();
        cycles_.end(cycle);
        return true;
    }

    void adopt(const NearbyOrbitals& nearby) {
        for (int spin = 0; spin < spins_.count(); ++spin) solver(spin).adopt(nearby, spin);
        if (nearby.solved || nearby.delicate) smearing_ = Smearing::over;  // the levels are sorted already
        step_ = Cycle::Step::guess;
        rough_builds_.expect(0);
        result_.densities.resize(spins_.count());
        make_densities();
        cycles_.lap(Part::orbitals_and_density);
    }

    /// Judges the densities by their Fock matrices, and adds those to the history.
    Cycle record(const Fock& fock) {
        Diis::Parts errors;
        double norm = 0;
        for (int spin = 0; spin < spins_.count(); ++spin) {
            Commutator commutator = solver(spin).commutator(fock.matrices[spin]);
            norm = std::hypot(norm, spins_.occupancy() * commutator.norm);
            errors.push_back(std::move(commutator.error));
        }
        norm = machine_.ranks.agree(norm);
        rough_builds_.note(fock, fock.kind == BuildKind::anchoring ? follow_jump(fock, errors) : 0);
        rough_builds_.expect(norm);
        diis_.add(fock.matrices, std::move(errors));
        if (norm > Progress::far_gradient) {
            ediis_.add(fock.energy, entropy_term_, products_with_densities(ediis_.products_wanted()));
        } else {
            ediis_.clear();
        }
        Cycle cycle{step_, fock.energy, {}, norm, {}, smearing_ == Smearing::on || entropy_term_ > 0};
        if (step_ != Cycle::Step::guess) {
            cycle.change = fock.energy - result_.energy;
            cycle.gap = gap();
        }
        cycle.purified = !diagonalises();
        cycle.rough = is_rough() || !rough_builds_.is_trusted();
        cycle.anchored = fock.kind == BuildKind::anchoring;
        for (Purification& purification : purifications_) purification.expect(norm);
        result_.energy = fock.energy;
        result_.energies = fock.energies;
        cycles_.lap(Part::diis);
        return cycle;
    }

    /// Moves the history to where the new anchors would have put it. Returns the change of the orbital gradient.
    double follow_jump(const Fock& fock, const Diis::Parts& errors) {
        const MatrixDistribution& distribution = machine_.distribution;
        Diis::Parts changes;
        double squares = 0;
        for (int spin = 0; spin < spins_.count(); ++spin) {
            const Buffer<double> before = solver(spin).commutator(fock.matrices[spin] - fock.jump[spin]).error;
            Buffer<double>& change = changes.emplace_back(errors[spin].clone());
            if (change.size() == 0) continue;
            distribution.backend.add(-1, before, change);
            squares += distribution.backend.dot(change, change);
        }
        diis_.shift(fock.jump, changes);
        ediis_.clear();
        progress_.start_over();
        return spins_.occupancy() * machine_.ranks.agree(std::sqrt(distribution.ranks.total(squares)));
    }

    [[nodiscard]] std::vector<double> products_with_densities(int count) const {
        if (&machine_.distribution.backend == &machine_.backend) return diis_.products_with(result_.densities, count);
        Diis::Parts brought;
        for (const DensityMatrix& density : result_.densities)
            brought.push_back(cycles_.packing.bring(density.clone()));
        return diis_.products_with(brought, count);
    }

    /// By DIIS, or by EDIIS if the energy has risen.
    [[nodiscard]] Diis::Parts mixture(Verdict verdict) const {
        return verdict == Verdict::climbing ? diis_.combine(ediis_.weights()) : diis_.extrapolate();
    }

    [[nodiscard]] Diis::Parts extrapolated_fock(const Cycle& cycle, Verdict verdict) {
        const bool climbing = verdict == Verdict::climbing;
        if (climbing && spins_.count() == 2) doubtful_ = true;
        if (doubtful_ && diagonalises() && !cycle.smeared && machine_.ranks.agree(cycle.energy < lowest_energy_)) {
            lowest_energy_ = cycle.energy;
            lowest_ = occupied();
        }
        step_ = climbing ? Cycle::Step::ediis : Cycle::Step::diis;
        Diis::Parts matrices = mixture(verdict);
        if (verdict == Verdict::cooling) smearing_ = Smearing::over;
        if (verdict == Verdict::cooling || cycle.tightened) {
            diis_.clear();
            ediis_.clear();
        }
        return matrices;
    }

    void occupy(Diis::Parts parts) {
        std::vector<OperatorMatrix> focks;
        for (Buffer<double>& part : parts) focks.emplace_back(cycles_.packing.layout(), std::move(part));
        follow(focks);
    }

    /// Until the levels are sorted, purification smears those that lie close, cycle by cycle.
    void follow(std::span<const OperatorMatrix> focks) {
        if (diagonalises() || smearing_ == Smearing::over) return solve(focks, &DensitySolver::follow);
        for (int spin = 0; spin < spins_.count(); ++spin) purifications_[spin].follow_at(focks[spin], temperature);
    }

    /// If the gap is small and cycles are left, diagonalisation takes over for good.
    void solve(std::span<const OperatorMatrix> focks,
               void (DensitySolver::*step)(const OperatorMatrix&) = &DensitySolver::solve) {
        for (int spin = 0; spin < spins_.count(); ++spin) (solver(spin).*step)(focks[spin]);
        if (diagonalises() || gap() >= small_gap || cycles_.left() == 1) return;
        machine_.require_dense(
            fmt::format("The HOMO-LUMO gap has closed to {:.3f} hartree (charged groups may need a solvent, "
                        "or a hybrid functional). Going on without a gap",
                        gap()));
        purifications_.clear();
        result_.purified = false;
        doubtful_ = true;
        diis_.clear();  // its errors are over other functions
        ediis_.clear();
        for (int spin = 0; spin < spins_.count(); ++spin) solver(spin).solve(focks[spin]);
    }

    void make_densities() {
        if (smearing_ == Smearing::unused && step_ != Cycle::Step::guess && diagonalises() && gap() < small_gap) {
            smearing_ = Smearing::on;
            doubtful_ = true;
        }
        entropy_term_ = 0;
        for (int spin = 0; spin < spins_.count(); ++spin) {
            if (smearing_ == Smearing::on)
                entropy_term_ += spins_.occupancy() * diagonalisations_[spin].smear_at(temperature);
            if (!diagonalises())
                entropy_term_ +=
                    spins_.occupancy() * temperature * machine_.ranks.agree(purifications_[spin].entropy());
            if (!balanced()) result_.densities[spin] = solver(spin).density(spins_.occupancy());
        }
        if (!balanced()) return;
        const auto sets = cycles_.spurious.balanced(solver(0).occupied(), solver(1).occupied());
        for (int spin = 0; spin < 2; ++spin) result_.densities[spin] = cycles_.density(sets[spin], 1);
    }

    /// Whether the spins are made to hold like parts of spurious levels. The iteration then only prepares Newton's.
    [[nodiscard]] bool balanced() const { return spins_.count() == 2 && cycles_.spurious.any(); }

    /// Solves the last Fock matrices, and tells whether the densities fill their lowest levels. If not, tr(DF)
    /// lies above their sum by the inverted gap, where an unfinished SCF puts it only gradient² / gap above.
    bool fills_lowest_levels(const Fock& fock) {
        double excess = products_with_densities(1).front();
        if (cycles_.settings.needs_orbitals) purifications_.clear();
        solve(fock.matrices);
        if (!diagonalises() &&
            machine_.ranks.agree(std::ranges::all_of(purifications_, &Purification::has_kept_projector)))
            return gap() > small_gap;
        for (int spin = 0; spin < spins_.count(); ++spin) excess -= spins_.occupancy() * solver(spin).band_energy();
        // Truncation moves both traces, but purification has a gap to invert.
        const double noise = result_.purified ? small_gap / 2 : 1e-5;
        const bool fills_lowest = machine_.ranks.agree(std::abs(excess) < noise + 100 * cycles_.settings.convergence);
        return fills_lowest && ((spins_.count() == 1 && diagonalises()) || gap() > small_gap);
    }

    /// Of a state that has concluded.
    [[nodiscard]] bool may_be_a_saddle() {
        if (!cycles_.checks_stability() || cycles_.problem.atoms == nullptr) return false;
        const bool doubt = doubtful_ || solver(0).hints_at_instability();
        cycles_.lap(Part::orbitals_and_density);
        return doubt;
    }

    void finish(const Cycle& cycle) {
        result_.levels = levels();
        for (int spin = 0; spin < spins_.count(); ++spin) std::move(solver(spin)).leave_in(result_);
        cycles_.end(cycle);
    }

    /// Rotations reach everywhere, so they need all of exact exchange.
    std::optional<Unfinished> hand_over(const Cycle& cycle, std::vector<SharedMatrix> occupied, bool settled) {
        if (std::isfinite(cycles_.problem.exchange_range) && cycles_.left() > 1) return leave_the_range(cycle, true);
        cycles_.end(cycle);
        return Unfinished{std::move(occupied), settled && spins_.kind != Spins::Kind::restricted_open};
    }

    [[nodiscard]] std::vector<SharedMatrix> occupied() {
        std::vector<SharedMatrix> copies;
        for (int spin = 0; spin < spins_.count() && spins_.occupied(spin) > 0; ++spin)
            copies.push_back(solver(spin).occupied());
        return copies;
    }

    [[nodiscard]] std::vector<Levels> levels() {
        std::vector<Levels> all;
        for (int spin = 0; spin < spins_.count(); ++spin) all.push_back(solver(spin).levels());
        return all;
    }

    [[nodiscard]] double gap() { return machine_.ranks.agree(least_gap(levels())); }

    Cycles& cycles_;
    const Machine& machine_;
    Spins spins_;
    ScfResult& result_;
    std::deque<Diagonalisation> diagonalisations_;  ///< by spin
    std::deque<Purification> purifications_;        ///< by spin, while they stand in for those
    Diis diis_;
    Ediis ediis_;
    Progress progress_;
    RoughBuilds rough_builds_;
    Cycle::Step step_ = Cycle::Step::diis;  ///< that made the densities
    Smearing smearing_ = Smearing::unused;
    int earlier_cycles_ = 0;  ///< of the history that it has taken up
    double entropy_term_ = 0;
    bool doubtful_;  ///< a solution would have to be shown to be a minimum
    /// The best orbitals with whole occupations since there is doubt.
    std::vector<SharedMatrix> lowest_;
    double lowest_energy_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::optional<Unfinished> iterate(Cycles& cycles, ScfResult& result) { return Iteration(cycles, result).run(); }

}  // namespace hayate
