#include "driver/results/nmr_signals.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "geometry/equivalent_nuclei.hpp"
#include "geometry/linear.hpp"
#include "io/text_file.hpp"

namespace hayate {

Shielding::Shielding(std::span<const Vec3> rows) : isotropic((rows[0].x + rows[1].y + rows[2].z) / 3) {
    Square tensor(3);
    for (int i = 0; i < 9; ++i) tensor.values[i] = rows[i / 3][i % 3];
    tensor.symmetrise();
    anisotropy = 1.5 * (Eigenvectors(tensor).values.back() - isotropic);
}

NmrReference read_nmr_reference(const std::filesystem::path& path, const KohnShamModel& model) try {
    const auto error = [&](std::string_view cause) { return InputError(fmt::format("{}: {}", path.string(), cause)); };
    const auto result = nlohmann::json::parse(read_text_file(path));
    if (!result.at("extras").contains("nmr_signals"))
        throw error("it holds no shieldings: --task nmr with --json writes them");
    const auto level = [](const std::string& method, const std::string& basis) {
        return lower_case(method + "/" + basis);
    };
    const std::string own = level(model.functional.name(), model.basis_set.name);
    const std::string stored = level(result.at("model").at("method"), result.at("model").at("basis"));
    if (stored != own) throw error(fmt::format("it is in {}, and a shift needs the reference in {} too", stored, own));

    NmrReference reference;
    std::set<int> ambiguous;
    for (const nlohmann::json& signal : result["extras"]["nmr_signals"]) {
        const std::optional<int> element = find_element(signal.at("element").get<std::string>());
        if (element && !reference.emplace(*element, signal.at("shielding").get<double>()).second)
            ambiguous.insert(*element);
    }
    for (const int element : ambiguous) reference.erase(element);
    if (std::ranges::none_of(model.molecule.atoms, [&](const Atom& atom) { return reference.contains(atom.element); }))
        throw error("none of the molecule's elements has just one signal there");
    return reference;
} catch (const nlohmann::json::exception& fault) {
    throw InputError(fmt::format("{}: it is not a JSON result with shieldings: {}", path.string(), fault.what()));
}

std::vector<NmrSignal> nmr_signals(const Molecule& molecule, std::span<const Vec3> tensors,
                                   const NmrReference& reference) {
    std::map<int, std::vector<int>> sets;
    for (int atom = 0; const int first : equivalent_nuclei(molecule)) {
        if (!molecule.atoms[atom].ghost && has_shielding(molecule.atoms[atom])) sets[first].push_back(atom);
        ++atom;
    }
    std::vector<NmrSignal> signals;
    for (const auto& [first, atoms] : sets) {
        NmrSignal& signal = signals.emplace_back(NmrSignal{molecule.atoms[first].element, atoms, 0, {}});
        for (const std::size_t atom : atoms)
            signal.shielding += Shielding(tensors.subspan(3 * atom, 3)).isotropic / double(atoms.size());
        if (reference.contains(signal.element)) signal.shift = reference.at(signal.element) - signal.shielding;
    }
    std::ranges::sort(signals, {}, [](const NmrSignal& signal) { return std::pair(signal.element, signal.shielding); });
    return signals;
}

}  // namespace hayate
