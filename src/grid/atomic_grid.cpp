#include "grid/atomic_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "grid/lebedev.hpp"

namespace hayate {
namespace {

struct RadialPoint {
    double r, weight;  ///< the weight holds 4πr²
};

/// Treutler and Ahlrichs' mapping M4 of Chebyshev points of the second kind: J. Chem. Phys. 102, 346 (1995).
RadialPoint radial_point(int index, int count, double scale) {
    const double angle = pi * (index + 1) / (count + 1);
    const double x = -std::cos(angle);
    const double factor = scale / std::numbers::ln2 * std::pow(1 + x, 0.6);
    const double logarithm = std::log(2 / (1 - x));
    const double r = factor * logarithm;
    const double dr_dx = factor * (0.6 * logarithm / (1 + x) + 1 / (1 - x));
    return {r, 4 * pi * r * r * dr_dx * std::sin(angle) * pi / (count + 1)};
}

constexpr std::array noble_gases{2, 10, 18, 36, 54, 86};

/// Hydrogen is smaller than other atoms, and the alkali and alkaline earth metals are larger.
double radial_scale(int element) {
    const bool metal =
        std::ranges::any_of(noble_gases, [&](int gas) { return element == gas + 1 || element == gas + 2; });
    return element == 1 ? 0.8 : metal ? 1.5 : 1.0;
}

/// With their ECPs, the density of Sm to Er has a narrow dip near the nucleus, where a gradient correction varies fast.
/// 75 radial points leave an error of up to 4e-4 hartree there, and of 1e-6 in other atoms.
int radial_size(int element, const GridChoice& choice) {
    constexpr int samarium = 62, erbium = 68;
    const int row = 1 + int(std::ranges::lower_bound(noble_gases, element) - noble_gases.begin());
    const int usual = choice.grows_with_row ? choice.radial * (1 + std::max(row, 2)) / 3 : choice.radial;
    return (element >= samarium && element <= erbium ? 4 : 1) * usual;
}

/// The density is nearly spherical inside the valence shell, which reaches further in with each row of the table.
/// These radii, in bohr, change the energies of docs/methods.md by about a tenth of the unpruned grids' errors.
int angular_size(int element, double r, const GridChoice& choice) {
    if (!choice.pruning) return choice.angular;
    using Radii = std::array<double, 3>;
    const Radii inner = element <= 10   ? Radii{0.22, 0.5, 0.9}
                        : element <= 18 ? Radii{0.12, 0.35, 0.7}
                                        : Radii{0.07, 0.25, 0.6};
    constexpr double outer = 6;
    for (std::size_t zone = 0; zone < inner.size(); ++zone) {
        if (r < inner[zone]) return choice.pruning->inner[zone];
    }
    return r > outer ? choice.pruning->outer : choice.angular;
}

/// Orders a rule in three bands around the axis, so that points which a GPU works on together see the same atoms.
std::vector<AngularPoint> in_bands(std::vector<AngularPoint> rule) {
    std::vector<std::pair<double, AngularPoint>> keyed;
    for (const AngularPoint& point : rule) {
        const auto [x, y, z] = point.direction;
        keyed.emplace_back(4 * pi * std::rint(1.49 * z) + std::atan2(y, x), point);
    }
    std::ranges::stable_sort(keyed, {}, [](const auto& entry) { return entry.first; });
    std::ranges::transform(keyed, rule.begin(), [](const auto& entry) { return entry.second; });
    return rule;
}

struct NamedGrid {
    std::string_view name;
    int radial, angular;
    GridChoice::Pruning pruning;
    double shell_cut;
    bool grows_with_row = false;
};

constexpr std::array<NamedGrid, 5> named_grids{{{"coarse", 50, 194, {{26, 86, 146}, 110}, 1e-6},
                                                {"fine", 75, 302, {{26, 110, 194}, 194}, 2e-7},
                                                {"ultrafine", 99, 590, {{50, 194, 434}, 302}, 3e-8},
                                                {"medium", 45, 302, {{14, 50, 110}, 110}, 1e-5, true},
                                                {"dense", 60, 434, {{26, 86, 194}, 110}, 1e-5, true}}};

}  // namespace

GridChoice::GridChoice(std::string_view text) : name(text) {
    if (const auto* named = std::ranges::find(named_grids, text, &NamedGrid::name); named != named_grids.end()) {
        radial = named->radial;
        angular = named->angular;
        pruning = named->pruning;
        shell_cut = named->shell_cut;
        grows_with_row = named->grows_with_row;
        return;
    }
    const std::size_t comma = text.find(',');
    const auto shells = parse_integer(trim(text.substr(0, comma)));
    const auto points = comma == std::string_view::npos ? std::nullopt : parse_integer(trim(text.substr(comma + 1)));
    if (!shells || !points) {
        const std::vector<std::string> names{"coarse", "fine", "ultrafine"};
        throw InputError(fmt::format("unknown grid {}{}: give coarse, fine, ultrafine, or R,A as in 99,590",
                                     in_quotes(name), suggestion(name, names)));
    }
    constexpr int fewest_shells = 10, most_shells = 1000;
    if (*shells < fewest_shells || *shells > most_shells) {
        throw InputError(fmt::format("a grid has {} to {} radial points, not {}", fewest_shells, most_shells, *shells));
    }
    radial = *shells;
    angular = int(lebedev_rule(*points).size());
}

std::string GridChoice::description() const {
    return fmt::format("({},{}) {}", radial, angular, pruning ? "pruned" : "unpruned");
}

AtomicGrid::AtomicGrid(int element, const GridChoice& choice) {
    std::map<int, std::vector<AngularPoint>> rules;
    const int shells = radial_size(element, choice);
    for (int shell = 0; shell < shells; ++shell) {
        const auto [r, radial_weight] = radial_point(shell, shells, radial_scale(element));
        const int size = angular_size(element, r, choice);
        if (!rules.contains(size)) rules[size] = in_bands(lebedev_rule(size));
        for (const auto& [direction, weight] : rules[size]) {
            offsets.push_back(r * direction);
            weights.push_back(radial_weight * weight);
        }
    }
}

}  // namespace hayate
