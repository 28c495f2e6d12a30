#include "xc/atomic_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/units.hpp"
#include "xc/lebedev.hpp"

namespace hayate {
namespace {

double knob(const char* name, double fallback) {
    const char* v = std::getenv(name);
    return v ? std::atof(v) : fallback;
}

struct RadialPoint {
    double r, weight;  ///< the weight holds 4πr²
};

/// Treutler and Ahlrichs' mapping M4 of Chebyshev points of the second kind: J. Chem. Phys. 102, 346 (1995).
RadialPoint radial_point(int index, int count, double scale) {
    if (knob("MK", 0) > 0) {
        const double x = (index + 0.5) / count, a = knob("MK", 0) * scale, x3 = x * x * x;
        const double r = -a * std::log(1 - x3);
        return {r, 4 * pi * r * r * a * 3 * x * x / (1 - x3) / count};
    }
    const double angle = pi * (index + 1) / (count + 1);
    const double x = -std::cos(angle);
    const double factor = scale / std::log(2.0) * std::pow(1 + x, 0.6);
    const double logarithm = std::log(2 / (1 - x));
    const double r = factor * logarithm;
    const double dr_dx = factor * (0.6 * logarithm / (1 + x) + 1 / (1 - x));
    return {r, 4 * pi * r * r * dr_dx * std::sin(angle) * pi / (count + 1)};
}

double radial_scale(int element) { return element == 1 ? knob("XH", 0.8) : knob("XC", 1.0); }

int pruned_size(int element, double r, int full) {
    const double s = element == 1 ? knob("SH", 1.0) : 1.0;
    if (r < s * knob("R1", 0.15)) return int(knob("N1", 26));
    if (r < s * knob("R2", 0.4)) return int(knob("N2", 86));
    if (r < s * knob("R3", 0.8)) return std::min(full, int(knob("N3", 194)));
    if (r > knob("R4", 7)) return int(knob("N4", 110));
    return full;
}

}  // namespace

GridChoice::GridChoice(std::string_view name) {
    const std::map<std::string, std::pair<int, int>, std::less<>> named{
        {"coarse", {50, 194}}, {"fine", {75, 302}}, {"ultrafine", {99, 590}}};
    shell_cut = knob("CUT", 1e-6);
    if (const auto entry = named.find(name); entry != named.end()) {
        std::tie(radial, angular) = entry->second;
        pruned = true;
        return;
    }
    const std::size_t comma = name.find(',');
    const auto shells = parse_integer(trim(name.substr(0, comma)));
    const auto points = comma == std::string_view::npos ? std::nullopt : parse_integer(trim(name.substr(comma + 1)));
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
    return fmt::format("({},{}) {}", radial, angular, pruned ? "pruned" : "unpruned");
}

AtomicGrid::AtomicGrid(int element, const GridChoice& choice) {
    std::map<int, std::vector<AngularPoint>> rules;
    for (int shell = 0; shell < choice.radial; ++shell) {
        const auto [r, radial_weight] = radial_point(shell, choice.radial, radial_scale(element));
        const int size = choice.pruned ? pruned_size(element, r, choice.angular) : choice.angular;
        if (!rules.contains(size)) rules[size] = lebedev_rule(size);
        for (const auto& [direction, weight] : rules[size]) {
            offsets.push_back(r * direction);
            weights.push_back(radial_weight * weight);
        }
    }
}

}  // namespace hayate
