// The spectra that --spectra writes, each as PREFIX_NAME.csv and PREFIX_NAME.svg.
#pragma once

#include "driver/results/prefix_files.hpp"

namespace hayate {

/// All that the job may write.
[[nodiscard]] std::vector<std::filesystem::path> spectrum_files(const Options& options, const Molecule& molecule);
/// Returns the files. A spectrum without a line has none.
std::vector<std::filesystem::path> write_spectra(const Options& options, const Findings& findings, PrefixFiles& files);

}  // namespace hayate
