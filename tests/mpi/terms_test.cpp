#include "hamiltonian/terms.hpp"

#include <thread>

#include "backends.hpp"
#include "molecules.hpp"
#include "mpi/made_up_clock.hpp"
#include "mpi/world.hpp"

namespace hayate::support {
namespace {

/// Its energy is the length of its share, and it stalls on one rank.
class Stalling final : public Term {
public:
    Stalling(int slow_rank, std::optional<double> cost) : slow_rank_(slow_rank), cost_(cost) {}

    [[nodiscard]] Part part() const override { return Part::coulomb; }
    double add(std::span<const DensityMatrix> /*densities*/, std::span<OperatorMatrix> /*focks*/) override {
        if (world().rank() == slow_rank_) std::this_thread::sleep_for(std::chrono::milliseconds(200));
        built_ = true;
        return length();
    }
    void add_gradient(std::span<const DensityMatrix> /*densities*/, std::span<Vec3> /*gradient*/) override {}
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> /*densities*/,
                                           ResponseRequest /*request*/) override {
        return nullptr;
    }
    [[nodiscard]] std::optional<double> cost_of_moving() const override { return cost_; }
    void take(Share share) override {
        share_ = share;
        built_ = false;
    }

    [[nodiscard]] double length() const { return share_.end - share_.begin; }
    [[nodiscard]] bool holds_its_build() const { return built_; }

private:
    int slow_rank_;
    bool built_ = false;
    std::optional<double> cost_;
    Share share_ = Share::even(world().rank(), world().size());
};

TEST(TermsOverRanks, MoveEachTermsWorkFromItsSlowRankAndLoseNone) {
    const std::unique_ptr<Backend> backend = make_cpu_backend(SimdWidth::baseline);
    const std::unique_ptr<Eigensolver> eigensolver = make_lapack_eigensolver();
    HostReduction reduction(world());
    const Machine machine{world(), *backend, reduction, *eigensolver, false};
    const Basis basis(water(), basis_for(water(), "sto-3g"));
    const PairList pairs(*backend, basis, {});
    const int rank = world().rank(), last = world().size() - 1;
    Terms terms(machine, pairs.layout());
    const Stalling &on_first = terms.add<Stalling>(0, 0.0), &on_last = terms.add<Stalling>(last, 0.0),
                   &fixed = terms.add<Stalling>(0, std::nullopt),
                   &dear = terms.add<Stalling>(0, rank == last ? 1e6 : 0.0);
    const double even = fixed.length();

    const DensityMatrix density = DensityMatrix::zeros(pairs.layout());
    Timings timings;
    for (int build = 0; build < 4; ++build) {
        const Fock fock = terms.build({&density, 1}, timings);
        for (const PartValue& energy : fock.energies) EXPECT_NEAR(energy.value, 1, 1e-14);
        EXPECT_TRUE(on_first.holds_its_build()) << "any build may be the last, whose results are read";
    }
    if (last > 0 && rank == 0) {
        EXPECT_LT(on_first.length(), even);
    }
    if (last > 0 && rank == last) {
        EXPECT_LT(on_last.length(), even);
    }
    EXPECT_EQ(fixed.length(), even);
    EXPECT_EQ(dear.length(), even);
}

/// The world, in whose sums a rank's clock waits for the last.
class WaitingRanks final : public Communicator {
public:
    explicit WaitingRanks(MadeUpClock& clock) : clock_(clock) {}

    [[nodiscard]] int rank() const override { return world().rank(); }
    [[nodiscard]] int size() const override { return world().size(); }
    void sum(std::span<double> values) const override {
        clock_.time = world().largest(clock_.time);
        world().sum(values);
    }
    void broadcast(std::span<std::byte> bytes, int root) const override { world().broadcast(bytes, root); }
    void exchange(const Messages& to, const Messages& from) const override { world().exchange(to, from); }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override {
        return world().gather(text);
    }

private:
    MadeUpClock& clock_;
};

/// Its build is a function, and its arithmetic one operation a build.
class Working final : public Term {
public:
    Working(Part part, std::function<double()> work) : part_(part), work_(std::move(work)) {}

    [[nodiscard]] Part part() const override { return part_; }
    double add(std::span<const DensityMatrix> /*densities*/, std::span<OperatorMatrix> /*focks*/) override {
        ++flops_.in_double;
        return work_();
    }
    void add_gradient(std::span<const DensityMatrix> /*densities*/, std::span<Vec3> /*gradient*/) override {}
    [[nodiscard]] ResponseKernel linearise(std::span<const DensityMatrix> /*densities*/,
                                           ResponseRequest /*request*/) override {
        return nullptr;
    }
    [[nodiscard]] Operations flops() const override { return flops_; }

private:
    Part part_;
    std::function<double()> work_;
    Operations flops_;
};

// Each term ends with a sum, so that it takes all ranks equally long.
TEST(TermsOverRanks, CutRegionsAnewIfThatPaysAndElseForTheNextGeometry) {
    const int ranks = world().size(), rank = world().rank();
    if (ranks == 1) GTEST_SKIP() << "one rank has no regions";
    const std::unique_ptr<Backend> backend = make_cpu_backend(SimdWidth::baseline);
    const std::unique_ptr<Eigensolver> eigensolver = make_lapack_eigensolver();
    MadeUpClock clock;
    const WaitingRanks waiting(clock);
    HostReduction reduction(waiting);
    const Machine machine{waiting, *backend, reduction, *eigensolver, false};
    WaitClock waits(machine.all_ranks());
    const Basis basis(water(), basis_for(water(), "sto-3g"));
    const PairList pairs(Division::of_space(machine.all_ranks()), basis);

    const auto slowness_of = [](int any) { return any == 0 ? 1.9 : 1; };
    std::map<Part, std::vector<double>> planned;
    const auto plan_of = [&](Part part, double seconds_to_plan, bool is_uneven) -> Terms::Plan {
        return [&, part, seconds_to_plan, is_uneven](double portion) {
            clock.time += seconds_to_plan;
            planned[part].push_back(portion);
            return std::make_unique<Working>(part, [&, portion, is_uneven] {
                clock.time += portion * (is_uneven ? slowness_of(rank) : 1);
                return waits.watched().ranks.total(portion) / ranks;
            });
        };
    };
    const Part cheap = Part::exchange_correlation, dear = Part::coulomb, even = Part::solvent;
    Terms terms(machine, pairs.layout(), &waits);
    terms.add_planned(cheap, plan_of(cheap, 0.1, true));
    terms.add_planned(dear, plan_of(dear, 10, true));
    terms.add_planned(even, plan_of(even, 0, false));
    const DensityMatrix density = DensityMatrix::zeros(pairs.layout());
    Timings timings;
    constexpr int builds = 6;
    for (int build = 0; build < builds; ++build)
        EXPECT_NEAR(terms.build({&density, 1}, timings).energy, 3 * ranks, 1e-9);

    const double fair = ranks / (ranks - 1 + 1 / slowness_of(0)) / slowness_of(rank);
    EXPECT_EQ(planned[cheap].size(), 2);
    EXPECT_NEAR(planned[cheap].back(), fair, 1e-9);
    EXPECT_EQ(planned[dear], std::vector{1.0});
    EXPECT_EQ(planned[even], std::vector{1.0});
    EXPECT_EQ(terms.flops().in_double, 3 * builds * ranks);

    Terms next(machine, pairs.layout(), &waits, terms.next_balances());
    for (const Part part : {cheap, dear, even}) {
        next.add_planned(part, plan_of(part, 0, true));
        EXPECT_NEAR(planned[part].back(), part == even ? 1 : fair, 1e-9);
    }
}

}  // namespace
}  // namespace hayate::support
