#pragma once

#include <string>

#include "app/options.hpp"
#include "app/outcome.hpp"

namespace hayate {

/// The outcome as a QCSchema AtomicResult, version 1. docs/output.md lists the keys.
[[nodiscard]] std::string atomic_result(const Options& options, const Outcome& outcome);

/// The same for a job that has been stopped within a step, and knows no more than its last energy, if that.
[[nodiscard]] std::string brief_result(const Options& options, const KohnShamModel& model, std::optional<double> energy,
                                       StopReason reason);

}  // namespace hayate
