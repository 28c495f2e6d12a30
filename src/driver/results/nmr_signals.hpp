// From shielding tensors to what a spectrometer shows: one signal for each set of equivalent nuclei, and its chemical
// shift δ = σ_reference - σ.
#pragma once

#include <filesystem>

#include "hamiltonian/kohn_sham_model.hpp"

namespace hayate {

/// In ppm. The tensor's symmetric part has the principal values σ₁₁ ≤ σ₂₂ ≤ σ₃₃.
struct Shielding {
    explicit Shielding(std::span<const Vec3> rows);

    double isotropic;
    double anisotropy;  ///< σ₃₃ - (σ₁₁ + σ₂₂) / 2
};

/// An ECP stands for the electrons that shield its own nucleus most, so that has no meaningful value.
[[nodiscard]] inline bool has_shielding(const Atom& atom) { return atom.ghost || atom.core == 0; }

struct NmrSignal {
    int element;
    std::vector<int> atoms;
    double shielding;  ///< their mean
    std::optional<double> shift;
};

/// By element, the shielding of a compound that has one signal of it.
using NmrReference = std::map<int, double>;

/// From the JSON result of such a compound. Throws InputError unless it is at the model's level.
[[nodiscard]] NmrReference read_nmr_reference(const std::filesystem::path& path, const KohnShamModel& model);

/// By element, and then by rising shielding. There are three rows for each atom. Ghost atoms have no signal.
[[nodiscard]] std::vector<NmrSignal> nmr_signals(const Molecule& molecule, std::span<const Vec3> tensors,
                                                 const NmrReference& reference);

}  // namespace hayate
