#include "driver/hardware/algebra_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/lapack.hpp"
#include "cpu/cpu_backend.hpp"
#include "parallel/scalapack_eigensolver.hpp"

namespace hayate {
namespace {

/// From this many functions on, several CPU ranks diagonalise faster together than each alone (docs/performance.md).
constexpr int cpus_share_from = 1000;
/// From this many on, a cycle's products (about 9 N³ operations) take an H100 over 10 ms. That outlasts the hundred or
/// two exchanges, of some 20 microseconds each, that sharing them over a node adds.
constexpr int gpus_share_from = 4000;
/// Under this many, sparse matrices save little memory.
constexpr int sparse_is_smaller_from = 12'000;
/// Half of the usual history. A few more cycles cost far less than products on the host.
constexpr int least_diis_depth = Machine::full_diis_depth / 2;
/// What the Fock build likes to have: 15 GB for 24,000 functions. On a small card it gets half, and works in batches.
constexpr double build_bytes_by_function = 6.25e5;

/// Between GPUs, traffic through the host is never repaid.
bool has_direct_sums(const GpuBackend* gpu, const Reduction& reduction) {
    return gpu == nullptr || reduction.name() == "nccl";
}
bool has_direct_sums(const Means& means) { return has_direct_sums(means.gpu, means.reduction); }

/// On a GPU the two are level at about half of this (docs/scaling.md), but orbitals are worth a second. The size on
/// CPUs is an estimate from the operations.
bool purification_pays(const Means& means, ScfSize size) {
    const int from = means.gpu != nullptr ? 6000 : 12'000;
    return size.sparse == SparseUse::if_faster && size.functions >= from;
}

/// Ranks that purify keep to regions at any size.
bool sharing_pays(const Means& means, ScfSize size) {
    return has_direct_sums(means) && (size.sparse == SparseUse::always ||
                                      size.functions >= (means.gpu == nullptr ? cpus_share_from : gpus_share_from));
}

double least_room(const Means& means, ScfSize size) {
    const double least =
        std::max(0.0, means.ranks.least(double(means.backend.available())) - exchange_footprint(size, false));
    const double liked = means.on_host ? 0 : std::min(least / 2, build_bytes_by_function * size.functions);
    return least - std::max(liked, means.least_for_build);
}

}  // namespace

int regions_to_plan_for(const KohnShamModel& model, ScfSize size, const Devices& devices) {
    const bool purifies = size.sparse != SparseUse::never && size.functions >= sparse_is_smaller_from;
    const bool divides =
        purifies && model.allows_regions() && has_direct_sums(devices.gpu(), *devices.sums().reduction);
    return divides ? devices.ranks().size() : 1;
}

AlgebraChoice::AlgebraChoice(EigensolverChoice choice, const Means& means, ScfSize size)
    : means_(means),
      size_(size),
      room_(least_room(means, size)),
      may_rotate_(choice == EigensolverChoice::automatic),
      shared_(means.ranks.size() > 1 && sharing_pays(means, size)) {
    const bool automatic = choice == EigensolverChoice::automatic, on_gpu = means.gpu != nullptr;
    if (choice == EigensolverChoice::scalapack || (automatic && !on_gpu && shared_)) {
        use_scalapack();
        if (automatic && lapack_can_index(size.functions)) lone_eigensolver_ = make_lapack_eigensolver();
    } else {
        eigensolver_ =
            on_gpu && choice != EigensolverChoice::lapack ? means.gpu->make_eigensolver() : make_lapack_eigensolver();
        description_ = eigensolver_->name();
    }

    std::optional<std::string> obstacle = fit();
    if (obstacle && size.sparse != SparseUse::never && size.functions >= sparse_is_smaller_from) {
        keep_to_sparse();
        return;
    }
    if (obstacle && means.on_host && eigensolver_->work_bytes(size.functions)) {
        if (automatic && means.ranks.size() > 1 && !eigensolver_->distributed()) use_scalapack();
        if (fit()) std::tie(shared_, diis_depth_) = std::pair(means.ranks.size() > 1, least_diis_depth);
        obstacle.reset();
    }
    if (obstacle && !eigensolver_->distributed()) {
        if (!automatic) {
            throw MachineError(fmt::format("--eigensolver {} cannot be used: {}; use --eigensolver auto or scalapack",
                                           eigensolver_->name(), *obstacle));
        }
        use_scalapack();
    }
    if (obstacle && fit() && !means.on_host) {
        host_ = make_cpu_backend();
        host_reduction_ = std::make_unique<HostReduction>(means.ranks);
    }
    describe(obstacle);
}

void AlgebraChoice::keep_to_sparse() {
    holds_dense_ = false;
    shared_ = means_.ranks.size() > 1 && has_direct_sums(means_);
    const int sharers = shared_ ? means_.ranks.size() : 1;
    const double room = means_.ranks.least(double(means_.backend.available())) - exchange_footprint(size_, true) -
                        means_.least_for_build;
    while (diis_depth_ > least_diis_depth && sparse_footprint(size_, sharers, diis_depth_) > room) --diis_depth_;
    description_ = "none, since only sparse matrices fit the memory";
    if (diis_depth_ < Machine::full_diis_depth) description_ += fmt::format("; DIIS keeps {} cycles", diis_depth_);
}

void AlgebraChoice::use_scalapack() {
    auto scalapack = std::make_unique<ScalapackEigensolver>(means_.mpi());
    if (!scalapack->work_bytes(size_.functions)) {
        throw MachineError(
            fmt::format("{} functions on {} overflow ScaLAPACK's 32-bit indices: use more ranks, or --density-solver "
                        "sparse for a job that needs no orbitals",
                        size_.functions, means_.ranks.size() == 1 ? "one rank" : "so few ranks"));
    }
    description_ = "scalapack, " + scalapack->layout();
    eigensolver_ = std::move(scalapack);
    shared_ = means_.ranks.size() > 1;
}

std::optional<double> AlgebraChoice::footprint(int sharers, int depth, const Eigensolver& solver) const {
    if (!holds_dense_) return sparse_footprint(size_, sharers, depth);
    const std::optional<double> bytes = dense_footprint(size_, sharers, depth, solver);
    return bytes && means_.on_host ? *bytes + solver.host_bytes(size_.functions) : bytes;
}

double AlgebraChoice::host_bytes() const {
    if (!holds_dense_) return 0;
    const double moved =
        host_ ? dense_footprint(size_, means_.ranks.size(), diis_depth_, *eigensolver_).value_or(0) : 0;
    return means_.ranks.agree(moved + eigensolver_->host_bytes(size_.functions));
}

std::optional<std::string> AlgebraChoice::fit() {
    const int ranks = means_.ranks.size();
    const auto need = [&](int sharers, int depth) {
        return means_.ranks.agree(footprint(sharers, depth, *eigensolver_).value_or(-1));
    };
    const double alone = need(1, Machine::full_diis_depth);
    if (alone < 0) return fmt::format("{} functions are too many for {}", size_.functions, eigensolver_->name());
    if (!shared_ && alone <= room_) return std::nullopt;
    for (int depth = Machine::full_diis_depth; depth >= least_diis_depth; --depth) {
        if (need(ranks, depth) > room_) continue;
        shared_ = ranks > 1;
        diis_depth_ = depth;
        return std::nullopt;
    }
    return fmt::format(
        "with {} the dense matrices need {:.3g} GB of a card, and {:.3g} GB are left beside the Fock build",
        eigensolver_->name(), need(ranks, least_diis_depth) / 1e9, std::max(room_, 0.0) / 1e9);
}

void AlgebraChoice::describe(const std::optional<std::string>& obstacle) {
    if (may_rotate_) description_ += ", and rotations of its orbitals";
    if (shared_) description_ += fmt::format("; matrices shared by {} ranks", means_.ranks.size());
    if (diis_depth_ < Machine::full_diis_depth) {
        description_ += fmt::format("; DIIS keeps {} cycles, to fit the memory", diis_depth_);
    }
    if (obstacle) {
        description_ += fmt::format("; moved to {}, as {}", host_ ? "host memory" : "ScaLAPACK", *obstacle);
    }
}

bool AlgebraChoice::purifies() const { return !holds_dense_ || (!host_ && purification_pays(means_, size_)); }

bool AlgebraChoice::plans_sparse() const {
    return size_.functions >= sparse_is_smaller_from && !host_ && (purifies() || size_.sparse == SparseUse::always);
}

Machine AlgebraChoice::machine() const {
    const MatrixDistribution distribution = host_ ? MatrixDistribution{means_.ranks, *host_, *host_reduction_}
                                            : shared_
                                                ? MatrixDistribution{means_.ranks, means_.backend, means_.reduction}
                                                : MatrixDistribution::alone(means_.backend);
    const double bytes = plans_sparse() ? sparse_footprint(size_, distribution.ranks.size(), diis_depth_)
                         : host_        ? 0
                                        : footprint(distribution.ranks.size(), diis_depth_, *eigensolver_).value_or(0);
    return {.ranks = means_.ranks,
            .backend = means_.backend,
            .reduction = means_.reduction,
            .eigensolver = *eigensolver_,
            .may_rotate = may_rotate_,
            .distribution = distribution,
            .diis_depth = diis_depth_,
            .matrix_bytes = std::size_t(bytes + exchange_footprint(size_, plans_sparse())),
            .holds_dense = holds_dense_,
            .purifies = purifies(),
            .shares_sparse = host_ || has_direct_sums(means_)};
}

std::optional<Machine> AlgebraChoice::machine_alone() const {
    Eigensolver& solver = lone_eigensolver_ ? *lone_eigensolver_ : *eigensolver_;
    const std::optional<double> dense = footprint(1, Machine::full_diis_depth, solver);
    if (solver.distributed() || !dense || *dense > room_) return std::nullopt;
    const MatrixDistribution distribution = MatrixDistribution::alone(means_.backend);
    const double bytes = *dense + exchange_footprint(size_, !holds_dense_);
    return Machine{distribution.ranks, means_.backend,           distribution.reduction, solver,       may_rotate_,
                   distribution,       Machine::full_diis_depth, std::size_t(bytes),     holds_dense_, purifies()};
}

}  // namespace hayate
