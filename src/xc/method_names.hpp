// What a method's name stands for in Libxc.
#pragma once

#include <string>
#include <vector>

namespace hayate {

/// The Libxc numbers of a short name such as "pbe", or of Libxc names joined by '+', in lower case. Hartree-Fock has
/// none. Throws InputError for a name that is unknown or not supported.
[[nodiscard]] std::vector<int> libxc_numbers(const std::string& method);

}  // namespace hayate
