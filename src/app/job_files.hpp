// Checks a job's files before any calculation could be lost to them.
#pragma once

#include <functional>

#include "app/task_plan.hpp"
#include "core/communicator.hpp"

namespace hayate {

/// Whether the paths lead to one file, which need not exist yet.
[[nodiscard]] bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Runs work on files that other hosts may not see. If it throws InputError, all ranks do. Collective.
void on_rank_0(const Communicator& ranks, const std::function<void()>& work);

/// Throws InputError if an output cannot be written, or would overwrite an input or another output. Collective.
void check_outputs(const Options& options, const TaskPlan& plan, const Communicator& ranks);

}  // namespace hayate
