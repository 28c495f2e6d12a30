#include "restart/journal.hpp"

#include <algorithm>
#include <utility>

namespace hayate {
namespace {

/// The job works this many times as long as the last save took before it saves again, so saving costs under 2.5%.
constexpr double work_per_save = 40;

}  // namespace

Journal::Journal(Checkpoint start, Store store, double interval)
    : state_(std::move(start)), store_(std::move(store)), interval_(interval) {
    if (!store_) return;
    // Until a save has been timed: a disk's latency, and a modest rate for the orbitals or their sparse density matrix.
    // A row of that is as long as in liquid water in def2-SVP.
    constexpr double sparse_row = 4000 * sizeof(float), bytes_per_second = 4e8;
    const double row = std::min(sizeof(double) * state_.molecule.electrons() / 2.0, sparse_row);
    last_cost_ = 5e-3 + Basis(state_.molecule, state_.basis).size() * row / bytes_per_second;
}

std::optional<Sample> Journal::recall(const std::string& trail, std::size_t index) const {
    const std::scoped_lock lock(mutex_);
    const auto found = state_.trails.find(trail);
    if (found == state_.trails.end() || index >= found->second.size()) return std::nullopt;
    return found->second[index];
}

void Journal::record(const std::string& trail, std::size_t index, const Sample& sample) {
    const std::scoped_lock lock(mutex_);
    std::vector<Sample>& samples = state_.trails[trail];
    samples.resize(index);
    samples.push_back(sample);
    changed_ = true;
}

SecondDerivatives Journal::sums(const std::string& hessian, const Positions& centre) {
    const std::scoped_lock lock(mutex_);
    SecondDerivatives& sums = state_.hessians.try_emplace(hessian, centre).first->second;
    if (distance(sums.centre, centre) > same_place) sums = SecondDerivatives(centre);
    return sums;
}

void Journal::record(const std::string& hessian, int displacement, std::span<const double> gradient, Vec3 dipole) {
    const std::scoped_lock lock(mutex_);
    state_.hessians.at(hessian).record(displacement, gradient, dipole);
    changed_ = true;
}

void Journal::begin_rows(const std::string& hessian) {
    const std::scoped_lock lock(mutex_);
    ++state_.hessians.at(hessian).fruitless_runs;
    changed_ = true;
}

void Journal::record_row(const std::string& hessian, int coordinate, std::span<const double> row, Vec3 dipole_slope) {
    const std::scoped_lock lock(mutex_);
    state_.hessians.at(hessian).record_row(coordinate, row, dipole_slope);
    changed_ = true;
}

void Journal::record(const std::string& hessian, SecondDerivatives whole) {
    const std::scoped_lock lock(mutex_);
    state_.hessians.insert_or_assign(hessian, std::move(whole));
    changed_ = true;
}

void Journal::keep(Curvature curvature) {
    const std::scoped_lock lock(mutex_);
    state_.curvature = std::move(curvature);
}

void Journal::forget_gradients() {
    const std::scoped_lock lock(mutex_);
    state_.trails.clear();
    state_.hessians.clear();
    state_.curvature.reset();
}

void Journal::keep(std::vector<PlacedOrbitals> orbitals, double seconds) {
    const std::scoped_lock lock(mutex_);
    state_.orbitals = std::move(orbitals);
    changed_ = true;
    gathering_ += seconds;
}

bool Journal::is_due() const {
    const std::scoped_lock lock(mutex_);
    return store_ && since_save_.seconds() >= std::max(work_per_save * last_cost_, interval_);
}

void Journal::save_if_due() {
    const std::scoped_lock lock(mutex_);
    if (changed_ && is_due()) save("running");
}

void Journal::save(const std::string& ended) {
    const std::scoped_lock lock(mutex_);
    if (!store_) return;
    state_.ended = ended;
    last_cost_ = store_(state_) + std::exchange(gathering_, 0);
    changed_ = false;
    seconds_ += last_cost_;
    since_save_ = {};
}

double Journal::seconds() const {
    const std::scoped_lock lock(mutex_);
    return seconds_;
}

}  // namespace hayate
