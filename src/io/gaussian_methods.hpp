// Gaussian's names for methods.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hayate {

struct GaussianMethod {
    enum class Spins { by_multiplicity, restricted, unrestricted };

    std::string name;  ///< as --method takes it
    Spins spins;
};

/// With an R, U or RO before it, or none. Hayate's own short names are known too.
[[nodiscard]] std::optional<GaussianMethod> find_gaussian_method(std::string_view typed);
/// Those without a prefix.
[[nodiscard]] std::vector<std::string> gaussian_method_names();

}  // namespace hayate
