#include "driver/hardware/memory_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "geometry/optimiser.hpp"

namespace hayate {
namespace {

/// In bytes: the code that has not run yet, and each thread's stack, heap and BLAS buffer.
constexpr double code_to_come = 40e6, by_thread = 16e6;
/// An allowance for the kernels that CUDA's libraries load as they are first called.
constexpr double cuda_to_come = 1e9;

/// The elements in a row of a stored density matrix, for liquid water in def2-SVP.
constexpr double stored_row = 6000;
/// In bytes: what a rank holds of other ranks' blocks and bands while they pass to a spool or from one.
constexpr double pieces_on_their_way = 32e6;

void check_budget(const Budget& budget, std::string_view where, std::string_view remedies) {
    if (budget.total() <= budget.limit.bytes) return;
    const NamedValue largest = std::ranges::max(budget.parts, {}, &NamedValue::value);
    throw MachineError(fmt::format("each rank needs {} of {}, {} of it for {}, and may use {} ({}): {}",
                                   size_in_words(budget.total()), where, size_in_words(largest.value), largest.name,
                                   size_in_words(budget.limit.bytes), budget.limit.source, remedies));
}

}  // namespace

JobNeed job_need(const Options& options, const KohnShamModel& model, int regions, const Devices& devices) {
    const Tasks& tasks = options.tasks;
    const bool hessians = options.needs_hessians();  // then a rank may have a whole grid
    const Spins spins = model.spins();
    const double electrons = spins.count() == 1 ? spins.alpha : spins.alpha + spins.beta;
    // Two sets and a third on its way, and as much again for their copies. A single point has one, which a stop may ask
    // for, with its history.
    const double sets = tasks.need_gradient() || options.restart || options.in_session ? 6 : 3;
    // A large search holds sparse matrices and its last steps: 30 kB an atom of water, and 40 of a protein.
    const double atoms = double(model.molecule.atoms.size()), sparse = 2500;
    const double of_search = hessians || atoms < atoms_of_a_large_search ? 10 * 3 * atoms : sparse;
    const double geometry_row = (tasks.moves_atoms() ? of_search : 0) + (hessians ? 20 * 3 * atoms : 0);
    const int trials = tasks.need_response()                                                ? 3
                       : options.stability || (spins.count() == 2 && !options.no_stability) ? 1
                                                                                            : 0;
    const BuildPurpose purpose{hessians ? 1 : devices.ranks().size(), hessians ? 1 : regions, tasks.need_gradient(),
                               trials, devices.gpu() != nullptr};
    const double projector = sizeof(float) * model.size().functions * std::min(electrons, spins.count() * stored_row);
    return {build_need(model, purpose, devices.ranks()), sets * sizeof(double) * model.size().functions * electrons,
            sets * projector / (hessians ? 1 : regions) + pieces_on_their_way,
            sizeof(double) * 3 * atoms * geometry_row};
}

double Budget::total() const {
    double sum = 0;
    for (const NamedValue& part : parts) sum += part.value;
    return sum;
}

void MemoryPlan::check(const Options& options) const {
    const std::string smaller = "or choose a smaller basis";
    if (card) {
        check_budget(*card, "its card's memory",
                     fmt::format("{}use a larger card or one for each rank, or --device cpu, {}",
                                 options.gpu_memory ? "raise --gpu-memory, " : "", smaller));
    }
    check_budget(host, "the host's memory",
                 fmt::format("{}ask the queue for more (--mem), put fewer ranks on each of more nodes, {}",
                             options.memory ? "raise --memory, " : "", smaller));
}

Budget host_budget(const Options& options, const JobNeed& need, const Devices& devices, bool with_orbitals) {
    const Communicator& ranks = devices.ranks();
    const int threads = devices.placements()[ranks.rank()].threads;
    MemoryLimit limit = devices.host_limit();
    if (options.memory && *options.memory <= limit.bytes) limit = {*options.memory, "--memory"};
    const double program =
        devices.resident_bytes() + code_to_come + by_thread * threads + (devices.gpu() != nullptr ? cuda_to_come : 0);
    Budget budget{limit,
                  {{"the program", ranks.largest(program)},
                   {"the plans and the grid", need.build.on_host + need.build.planning},
                   {"the stored orbitals", with_orbitals ? need.orbitals : need.projectors}}};
    if (need.geometry > 0) budget.parts.push_back({"the geometry's matrices", need.geometry});
    if (need.exports > 0) budget.parts.push_back({"the exported files", need.exports});
    return budget;
}

std::string size_in_words(double bytes) {
    return bytes < 1e9 ? fmt::format("{:.0f} MB", std::ceil(bytes / 1e6)) : fmt::format("{:.2f} GB", bytes / 1e9);
}

}  // namespace hayate
