#include "io/basis/auxiliary_sets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "chem/elements.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"

namespace hayate {
namespace {

/// Past it, the def2 sets are made for the valence shells outside a core potential.
constexpr int last_all_electron_element = 36;

const char* option_for(FitPurpose purpose) {
    return purpose == FitPurpose::correlation ? "--mp2-basis" : "--aux-basis";
}

bool has_g_shells(const BasisSet& set) {
    const auto has_g = [](const auto& owner) { return std::ranges::count(owner.second, 4, &Shell::l) > 0; };
    return std::ranges::any_of(set.shells, has_g) || std::ranges::any_of(set.of_atom, has_g);
}

/// The best first. The last has every element up to krypton.
std::vector<std::string> candidates(FitPurpose purpose, const BasisSet& orbital) {
    const std::string name = is_bundled_basis(orbital.name) ? lower_case(orbital.name) : "";
    if (purpose == FitPurpose::correlation)
        return {name + "-rifit", has_g_shells(orbital) ? "def2-qzvppd-rifit" : "def2-tzvppd-rifit"};
    if (const std::size_t place = name.find("cc-pv"); place != std::string::npos) {
        // There is no set for double zeta, nor any with diffuse functions. The next larger one serves.
        const std::size_t zeta = std::string_view("dtq").find(name[place + 5]);
        const std::size_t own = name.starts_with("aug-") ? zeta + 1 : std::max<std::size_t>(zeta, 1);
        return {fmt::format("cc-pv{}z-jkfit", "dtq5"[own]), "def2-universal-jkfit"};
    }
    return {purpose == FitPurpose::coulomb ? "def2-universal-jfit" : "def2-universal-jkfit"};
}

void check_purpose(FitPurpose purpose, const std::string& bundled) {
    const std::string name = lower_case(bundled);
    const bool suits = purpose == FitPurpose::correlation
                           ? name.ends_with("-rifit")
                           : name.ends_with("-jkfit") || (purpose == FitPurpose::coulomb && name.ends_with("-jfit"));
    if (suits) return;
    constexpr const char* needs[] = {"the Coulomb term, which needs a JFIT or JKFIT set",
                                     "exchange, which needs a JKFIT set", "correlation, which needs an RIFIT set"};
    throw InputError(fmt::format("{} {} was not made to fit {}", option_for(purpose), bundled, needs[int(purpose)]));
}

void check_cores(FitPurpose purpose, const BasisSet& orbital, const Molecule& molecule) {
    for (int index = 0; const Atom& atom : molecule.atoms) {
        if (orbital.core_on(index++, atom.element) != nullptr || atom.ghost ||
            atom.element <= last_all_electron_element)
            continue;
        throw InputError(fmt::format("no bundled auxiliary set fits all the electrons of {}: give a file with {}",
                                     element_symbol(atom.element), option_for(purpose)));
    }
}

}  // namespace

BasisSet auxiliary_set(FitPurpose purpose, const std::optional<std::string>& name_or_file, const BasisSet& orbital,
                       const Molecule& molecule) {
    const std::vector<int> elements = molecule.elements();
    if (name_or_file) {
        BasisSet set = load_auxiliary_basis(*name_or_file, elements);
        if (is_bundled_basis(*name_or_file)) check_purpose(purpose, set.name);
        return set;
    }
    check_cores(purpose, orbital, molecule);
    const std::vector<std::string> names = candidates(purpose, orbital);
    const auto covers = [&](const std::string& name) { return bundled_basis_covers(name, elements); };
    return load_auxiliary_basis(*std::find_if(names.begin(), names.end() - 1, covers), elements);
}

BasisSet universal_auxiliary_set(const BasisSet& orbital, const Molecule& molecule) {
    check_cores(FitPurpose::exchange, orbital, molecule);
    return load_auxiliary_basis("def2-universal-jkfit", molecule.elements());
}

}  // namespace hayate
