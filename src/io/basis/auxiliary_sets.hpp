// The auxiliary basis sets of a fit, and which of them goes with an orbital basis.
#pragma once

#include <optional>

#include "io/basis/basis_library.hpp"

namespace hayate {

/// What a set was made to fit.
enum class FitPurpose { coulomb, exchange, correlation };

/// The named set or file, or else the one that goes with the orbital basis. Throws InputError if there is none, or if a
/// bundled set was not made for the purpose.
[[nodiscard]] BasisSet auxiliary_set(FitPurpose purpose, const std::optional<std::string>& name_or_file,
                                     const BasisSet& orbital, const Molecule& molecule);
/// def2-universal-JKFIT, whatever the basis and the elements. Throws InputError as above.
[[nodiscard]] BasisSet universal_auxiliary_set(const BasisSet& orbital, const Molecule& molecule);

}  // namespace hayate
