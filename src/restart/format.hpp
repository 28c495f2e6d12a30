// Checkpoints as HDF5 files. docs/checkpoints.md has the layout.
#pragma once

#include <filesystem>

#include "restart/checkpoint.hpp"

namespace hayate {

/// It grows only when an earlier release would misread a file. Every earlier version stays readable.
/// Version 2 adds density matrices in place of orbitals. A file without them is written as version 1.
inline constexpr int checkpoint_version = 2;

[[nodiscard]] std::string to_bytes(const Checkpoint& checkpoint);
/// Throws InputError, which names `source`, if the file is foreign, damaged or newer.
[[nodiscard]] Checkpoint from_bytes(std::string bytes, const std::filesystem::path& source);
/// Reads none of the large arrays. Nothing if the file is missing, foreign, newer or truncated, or its head is damaged.
[[nodiscard]] std::optional<CheckpointHead> checkpoint_head(const std::filesystem::path& file);
/// Throws InputError, without reading further, if the file does not begin as a checkpoint does.
[[nodiscard]] std::string read_checkpoint_bytes(const std::filesystem::path& path);

}  // namespace hayate
