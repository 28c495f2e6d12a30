// A running job's checkpoint: what it has finished, and when that goes to the disk. Any thread may call it.
#pragma once

#include <functional>
#include <mutex>

#include "restart/checkpoint.hpp"

namespace hayate {

class Journal {
public:
    /// Writes the state, and returns the seconds that this has taken.
    using Store = std::function<double(const Checkpoint&)>;

    /// Saves are at least `interval` seconds apart. Without a store, nothing is saved.
    explicit Journal(Checkpoint start, Store store = {}, double interval = 0);

    /// A point of a trail, if it has been computed.
    [[nodiscard]] std::optional<Sample> recall(const std::string& trail, std::size_t index) const;
    /// Makes this the trail's last point.
    void record(const std::string& trail, std::size_t index, const Sample& sample);

    /// What has been summed of a Hessian. It starts anew if that was around another centre.
    [[nodiscard]] SecondDerivatives sums(const std::string& hessian, const Positions& centre);
    void record(const std::string& hessian, int displacement, std::span<const double> gradient, Vec3 dipole);
    void begin_rows(const std::string& hessian);
    void record_row(const std::string& hessian, int coordinate, std::span<const double> row, Vec3 dipole_slope);
    void record(const std::string& hessian, SecondDerivatives whole);
    void keep(Curvature curvature);
    /// Drops the trails and the Hessians, which were of another state.
    void forget_gradients();

    /// Gathering them has taken some seconds for the checkpoint's sake alone.
    void keep(std::vector<PlacedOrbitals> orbitals, double seconds = 0);

    /// Whether enough time has passed since the last save to pay for another.
    [[nodiscard]] bool is_due() const;
    /// If there is something new. Both throw what the store throws.
    void save_if_due();
    void save(const std::string& ended);
    /// All that saving has taken.
    [[nodiscard]] double seconds() const;

private:
    mutable std::recursive_mutex mutex_;
    Checkpoint state_;
    Store store_;
    double interval_;
    bool changed_ = false;
    Stopwatch since_save_;
    double last_cost_ = 0, gathering_ = 0, seconds_ = 0;
};

}  // namespace hayate
