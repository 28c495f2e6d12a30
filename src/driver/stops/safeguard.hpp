// Sees that a job leaves its finished work behind, however it ends.
#pragma once

#include "driver/log/log.hpp"
#include "driver/stops/shutdown_monitor.hpp"
#include "hamiltonian/hamiltonian.hpp"
#include "options/options.hpp"
#include "restart/checkpoint_file.hpp"
#include "restart/journal.hpp"

namespace hayate {

class Safeguard {
public:
    struct Start {
        Checkpoint state;
        bool continues_file;  ///< the state is all that the job's own checkpoint file holds
    };

    /// Only the leading rank's writes anything.
    Safeguard(const Options& options, const KohnShamModel& model, Start start, ShutdownMonitor& monitor, const Log& log,
              bool leads);
    Safeguard(const Safeguard&) = delete;
    Safeguard& operator=(const Safeguard&) = delete;
    /// If the job has not been closed, it has failed. What it had finished is then saved, if that can be done.
    ~Safeguard();

    [[nodiscard]] Journal& journal() { return journal_; }
    /// After each step, for the brief result of a job that has to end within a step.
    void saw(const Positions& positions, double energy);
    /// The checkpoint, if there is one of this job on the disk.
    [[nodiscard]] std::optional<std::filesystem::path> file() const;

    /// Writes the last checkpoint, and then the results even if that has failed. A checkpoint that nobody has asked for
    /// is removed once a converged job's results are written. Throws MachineError.
    void close(bool converged, StopReason reason, const std::function<void()>& write_results);

private:
    double store(const Checkpoint& state);
    /// A short job that nobody has stopped or asked for a checkpoint saves none.
    void save(StopReason reason, const std::string& ended);
    void save_then(StopReason reason, const std::string& ended, const std::function<void()>& write_results);
    void write_brief_result(StopReason reason);

    const Options& options_;
    const KohnShamModel& model_;
    ShutdownMonitor& monitor_;
    const Log& log_;
    std::string identity_;
    bool leads_, is_temporary_, closed_ = false, has_converged_ = false, has_warned_ = false;
    CheckpointFile file_;
    Journal journal_;
    std::mutex seen_;
    Positions positions_;
    std::optional<double> energy_;
    Stopwatch since_seen_;
};

}  // namespace hayate
