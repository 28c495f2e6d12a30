#pragma once

#include <string>

#include "app/options.hpp"
#include "app/outcome.hpp"

namespace hayate {

/// The outcome as a QCSchema AtomicResult, version 1. docs/output.md lists the keys.
[[nodiscard]] std::string atomic_result(const Options& options, const Outcome& outcome);

}  // namespace hayate
