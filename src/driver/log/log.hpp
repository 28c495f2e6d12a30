// The log on standard output. Only rank 0 writes, and each line at once, so that it can be followed live.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <mutex>

#include "driver/hardware/checks.hpp"
#include "driver/hardware/hardware.hpp"
#include "driver/results/result.hpp"
#include "io/input_job.hpp"

namespace hayate {

class Log {
public:
    /// With `kept`, the lines are added to that too.
    explicit Log(bool writes, const StopRequest* stop = nullptr, std::string* kept = nullptr)
        : writes_(writes), stop_(stop), kept_(kept) {}

    /// The same log, with no warnings yet and no cause of a failure.
    [[nodiscard]] Log for_a_job() const { return Log(writes_, stop_, kept_); }

    void title() const;
    void job(const InputJob& input, const Options& options, const KohnShamModel& model) const;
    void hardware(const Hardware& hardware) const;
    void memory(const MemoryPlan& plan, bool in_parts) const;
    void plans(const Hamiltonian& hamiltonian, const KohnShamModel& model, bool with_gradient) const;
    void cycle(const Cycle& cycle) const;
    /// With its results if it is the final one.
    void single_point(const SinglePoint& point, bool final) const;
    void costs(const Result& result) const;

    void search_heading(const SearchSettings& settings) const;
    /// A step from a checkpoint has no cycles.
    void search_step(const SearchStep& step, std::optional<int> cycles, double seconds) const;
    void search_end(const SearchResult& result, const std::filesystem::path& file) const;
    /// What some more gradients have shown of a search's last geometry.
    void probed(std::string_view finding, int gradients) const;
    void scan_progress(std::size_t done, std::size_t points, double seconds) const;
    void scan(std::span<const ScanPoint> points) const;
    void harmonic(const Molecule& molecule, const Harmonic& harmonic, double energy, const Tasks& tasks) const;
    void shieldings(const Molecule& molecule, std::span<const Vec3> tensors, std::span<const NmrSignal> signals) const;
    void path_heading(bool forward) const;
    void path_point(const PathPoint& point, double saddle_energy) const;
    void path_end(const Path& path) const;
    /// Why a task cannot go on. It is left unsaid if the job has been asked to stop, which is then the cause.
    void stop(std::string_view cause) const;
    void warn(const std::string& warning) const;
    /// Each one once. Any thread may ask.
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// One line on how a job has ended, with its energies.
    [[nodiscard]] std::string ending(const Findings& findings, StopReason stop) const;
    /// The last line of a job that has thrown an error.
    void failure(std::string_view cause) const { line("\nFailed: {}.", cause); }
    void note(std::string_view label, std::string_view text) const { entry(label, "{}", text); }

    void write(const std::string& line) const;

    /// Of a long step, as in "3 of 9 gradients are done".
    class Progress {
    public:
        Progress(const Log& log, std::string_view words, int count) : log_(&log), words_(words), count_(count) {}
        /// True once all are done.
        bool advance(int more);

    private:
        const Log* log_;
        std::string_view words_;
        int count_, done_ = 0;
        Stopwatch watch_;
        double reported_ = 0;
    };

    void check(const std::string& subject, const Finding& finding) const;
    void checks_passed(double seconds, std::size_t warnings) const;

private:
    [[nodiscard]] bool is_stopping() const { return stop_ != nullptr && stop_->agreed() != StopReason::none; }
    void spins(const KohnShamModel& model) const;
    /// The frontier levels, the spin density and the stability.
    void state(const SinglePoint& point) const;
    void frontier(const SinglePoint& point) const;
    void spin_properties(const SinglePoint& point) const;
    void correlation(const SinglePoint& point) const;
    void results(const SinglePoint& point) const;
    void gradient(const SinglePoint& point) const;
    void thermochemistry(const Harmonic& harmonic, const Thermochemistry& gas, double energy) const;
    void rank_times(const SinglePoint& point) const;
    void polarizability(const PolarizabilityAt& found) const;
    void normal_modes(const Molecule& molecule, std::span<const Vibration> modes) const;
    void vibrations(std::span<const Vibration> modes) const;
    void populations(const SinglePoint& point) const;

    template <class... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) const {
        write(fmt::format(format, std::forward<Values>(values)...));
    }

    template <class... Values>
    void entry(std::string_view label, fmt::format_string<Values...> format, Values&&... values) const {
        line("  {:<24}{}", label, fmt::format(format, std::forward<Values>(values)...));
    }

    bool writes_;
    const StopRequest* stop_;
    std::string* kept_;

    struct Remarks {
        std::mutex mutex;
        std::vector<std::string> warnings;
        std::string cause;  ///< the first that stop() was given
    };
    std::shared_ptr<Remarks> remarks_ = std::make_shared<Remarks>();
};

}  // namespace hayate
