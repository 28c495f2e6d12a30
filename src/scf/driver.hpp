// The self-consistent field. It knows no term by name, and no back end. docs/scf.md describes it.
#pragma once

#include "scf/problem.hpp"

namespace hayate {

[[nodiscard]] ScfResult run_scf(const Machine& machine, const ScfProblem& problem, ScfSettings settings,
                                Timings& timings, const CycleReport& report);

}  // namespace hayate
