// From a method's name to its exchange-correlation functional.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/functionals.hpp"

namespace hayate {

class Functional {
public:
    /// Takes a short name such as "pbe", or Libxc names joined by '+'. Throws InputError for all but LDAs and GGAs.
    explicit Functional(std::string_view name);

    /// The name as given, in lower case.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// For the log: each part's Libxc name and what it is.
    [[nodiscard]] const std::string& description() const { return description_; }
    /// Set if the kernels have every part, so that evaluate() can stand in for Libxc.
    [[nodiscard]] const std::optional<FunctionalMix>& mix() const { return mix_; }

    /// Fills `out` for each point. The three spans have one length.
    void evaluate_with_libxc(std::span<const double> rho, std::span<const double> sigma, std::span<XcValue> out) const;

private:
    std::string name_;
    std::string description_;
    std::vector<int> libxc_numbers_;
    std::optional<FunctionalMix> mix_;
};

}  // namespace hayate
