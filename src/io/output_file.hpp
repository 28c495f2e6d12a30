// A file of results, which is either replaced whole or left as it was.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hayate {

/// A message if write_whole() is bound to fail, so that no calculation is lost to it, and else nothing.
[[nodiscard]] std::string why_unwritable(const std::filesystem::path& path);

/// A draft beside the file reaches the disk, and then takes its name. That needs no lock. Throws MachineError.
void write_whole(const std::filesystem::path& path, std::string_view text);
/// Those that killed jobs have left.
void remove_old_drafts(const std::filesystem::path& path);
/// For a file that grows while a job runs. Throws MachineError.
void append_to(const std::filesystem::path& path, std::string_view text);

}  // namespace hayate
