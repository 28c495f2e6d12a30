#include "driver/stops/safeguard.hpp"

#include <cstdio>

#include "driver/job_files.hpp"
#include "driver/results/qcschema.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

/// In seconds, between the saves of a job without --checkpoint.
constexpr double unasked_interval = 60;

}  // namespace

Safeguard::Safeguard(const Options& options, const KohnShamModel& model, Start start, ShutdownMonitor& monitor,
                     const Log& log, bool leads)
    : options_(options),
      model_(model),
      monitor_(monitor),
      log_(log),
      identity_(start.state.job.identity),
      leads_(leads),
      is_temporary_(!options.checkpoint &&
                    !(options.restart && same_file(*options.restart, options.checkpoint_file()))),
      file_(options.checkpoint_file(), start.continues_file,
            [this](const std::string& text) { log_.note("note", text); }),
      journal_(leads ? std::move(start.state) : Checkpoint{},
               leads ? std::bind_front(&Safeguard::store, this) : Journal::Store(),
               options.checkpoint_interval.value_or(options.checkpoint ? 0 : unasked_interval)),
      positions_(model.molecule.positions()) {
    monitor.stand_by();
    if (!leads) return;
    if (options.checkpoint && !has_contents(*options.checkpoint)) journal_.save("running");
    monitor.take(
        {[this](StopReason reason) { save(reason, reason == StopReason::none ? "running" : key_of(reason)); },
         [this](StopReason reason) { save_then(reason, key_of(reason), [&] { write_brief_result(reason); }); }});
}

Safeguard::~Safeguard() {
    monitor_.take({});
    try {
        if (!closed_) save(StopReason::none, "running");
    } catch (const std::exception&) {
        std::fputs("warning: the checkpoint lacks the last steps\n", stderr);
    }
}

void Safeguard::saw(const Positions& positions, double energy) {
    const std::scoped_lock lock(seen_);
    positions_ = positions;
    energy_ = energy;
    monitor_.expect_steps_of(std::exchange(since_seen_, {}).seconds());
}

std::optional<std::filesystem::path> Safeguard::file() const {
    return file_.is_in_use() && !(is_temporary_ && has_converged_) ? std::optional(file_.path()) : std::nullopt;
}

double Safeguard::store(const Checkpoint& state) try { return file_.write(state); } catch (const MachineError& error) {
    // A job that needs no file runs on in a folder that takes none.
    if (options_.checkpoint || state.ended == key_of(StopReason::signal) ||
        state.ended == key_of(StopReason::time_limit))
        throw;
    if (!std::exchange(has_warned_, true)) log_.warn(fmt::format("the job keeps no checkpoint: {}", error.what()));
    return 0;
}

void Safeguard::close(bool converged, StopReason reason, const std::function<void()>& write_results) {
    monitor_.stand_down();
    monitor_.take({});
    closed_ = true;
    has_converged_ = converged;
    if (!leads_) return;
    if (converged && is_temporary_) {
        write_results();
        file_.remove(identity_);
    } else {
        save_then(reason, converged ? "converged" : key_of(reason), write_results);
    }
    if (converged) file_.remove_second(identity_);
}

void Safeguard::save(StopReason reason, const std::string& ended) {
    if (options_.checkpoint || reason != StopReason::none || file_.is_in_use()) journal_.save(ended);
}

void Safeguard::save_then(StopReason reason, const std::string& ended, const std::function<void()>& write_results) {
    try {
        save(reason, ended);
    } catch (const MachineError&) {
        write_results();
        throw;
    }
    write_results();
}

void Safeguard::write_brief_result(StopReason reason) {
    const std::scoped_lock lock(seen_);
    if (options_.json)
        write_whole(*options_.json,
                    brief_result(options_, model_.at(positions_), energy_, reason, log_.warnings(), file()));
}

}  // namespace hayate
