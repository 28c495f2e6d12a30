// Checks a job's files before any calculation could be lost to them.
#pragma once

#include <functional>

#include "core/communicator.hpp"
#include "options/options.hpp"

namespace hayate {

/// Whether the paths lead to one file, which need not exist yet.
[[nodiscard]] bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Runs work on files that other hosts may not see. If it throws InputError, all ranks do. Collective.
void on_rank_0(const Communicator& ranks, const std::function<void()>& work);

/// The same, and every rank gets the text that it returns.
[[nodiscard]] std::string text_of_rank_0(const Communicator& ranks, const std::function<std::string()>& read);

/// A job's files beside those that its options name.
struct OtherFiles {
    std::vector<std::filesystem::path> geometries{}, exports{};
    std::optional<std::filesystem::path> earlier{};  ///< a checkpoint that the input reads
};

/// Throws InputError if an output cannot be written, or would overwrite an input or another output. Collective.
void check_outputs(const Options& options, const OtherFiles& others, const Communicator& ranks);

}  // namespace hayate
