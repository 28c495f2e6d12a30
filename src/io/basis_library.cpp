#include "io/basis_library.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "chem/elements.hpp"
#include "core/text.hpp"
#include "io/bundled_basis.hpp"
#include "io/gaussian_basis.hpp"
#include "io/nwchem_basis.hpp"

namespace hayate {
namespace {

constexpr int highest_supported_l = 4;

struct BasisSource {
    std::string name;
    std::string text;
    bool six_d = false;  ///< by convention its d shells are Cartesian, and its f shells are not
};

std::vector<std::string_view> names_of(std::string_view bundled_text) {
    return split(bundled_text.substr(0, bundled_text.find('\n')), "# ");
}

/// Programs differ in their hyphens: def2-SVP is Def2SVP in Gaussian.
std::string comparable(std::string_view name) {
    std::string key = lower_case(name);
    std::erase_if(key, [](char c) { return c == '-' || c == ' '; });
    return key;
}

bool has_six_d(std::string_view name) {
    return name.starts_with("3-21") || (name.starts_with("6-31") && !name.starts_with("6-311"));
}

BasisSource find_source(const std::string& name_or_file) {
    const std::string key = comparable(name_or_file);
    for (const std::string_view text : bundled_basis_texts()) {
        for (const std::string_view name : names_of(text)) {
            if (comparable(name) == key) return {std::string(name), std::string(text), has_six_d(name)};
        }
    }
    std::error_code unreachable;
    if (std::filesystem::exists(name_or_file, unreachable)) return {name_or_file, read_text_file(name_or_file)};
    throw InputError(fmt::format("unknown basis '{}': it is neither a bundled set nor a file{}", name_or_file,
                                 suggestion(name_or_file, bundled_basis_names())));
}

void check_element(const BasisFile& file, int element, std::string_view name) {
    const std::string_view symbol = element_symbol(element);
    if (file.with_core_potential.contains(element)) {
        throw InputError(
            fmt::format("basis {} needs a core potential (ECP) for {}, and those are not supported yet", name, symbol));
    }
    if (!file.shells.contains(element)) throw InputError(fmt::format("basis {} has no functions for {}", name, symbol));
    for (const Shell& shell : file.shells.at(element)) {
        if (shell.l > highest_supported_l) {
            throw InputError(
                fmt::format("basis {} has a shell with l = {} for {}, and shells above g (l = {}) are not supported",
                            name, shell.l, symbol, highest_supported_l));
        }
    }
}

}  // namespace

BasisSet load_basis(const std::string& name_or_file, const std::vector<int>& elements, AngularForm form) {
    const BasisSource source = find_source(name_or_file);
    const std::set<int> wanted(elements.begin(), elements.end());
    const std::vector<Line> lines = basis_lines(source.text, source.name);
    BasisFile file = is_nwchem_basis(lines) ? parse_nwchem_basis(lines, wanted) : parse_gaussian_basis(lines, wanted);

    const auto is_spherical = [&](int l) {
        if (form != AngularForm::by_family) return form == AngularForm::spherical;
        return source.six_d ? l > 2 : file.spherical.value_or(true);
    };
    for (const int element : wanted) {
        check_element(file, element, source.name);
        for (Shell& shell : file.shells.at(element)) shell.spherical = is_spherical(shell.l);
    }
    return {source.name, std::move(file.shells)};
}

std::vector<std::string> bundled_basis_names() {
    std::vector<std::string> names;
    for (const std::string_view text : bundled_basis_texts()) {
        for (const std::string_view name : names_of(text)) names.emplace_back(name);
    }
    return names;
}

}  // namespace hayate
