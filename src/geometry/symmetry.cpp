#include "geometry/symmetry.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "geometry/vibrations.hpp"

namespace hayate {
namespace {

constexpr double tolerance = 0.02 / angstrom_per_bohr;

/// The axes that two vectors span.
struct Triad {
    Triad(Vec3 a, Vec3 b) : x(unit(a)), z(unit(cross(a, b))), y(cross(z, x)) {}

    Vec3 x, z, y;
};

}  // namespace

// A rotation is fixed by where it takes two atoms that do not lie on one line with the centre.
int symmetry_number(const Positions& positions, std::span<const double> masses) {
    const Inertia inertia(positions, masses);
    if (inertia.moments.empty()) return 1;
    Positions r;
    for (const Vec3 position : positions) r.push_back(position - inertia.centre);
    const auto is_symmetry = [&](const auto& image_of) {
        return std::ranges::all_of(r, [&](const Vec3& atom) {
            const Vec3 image = image_of(atom);
            return std::ranges::any_of(r, [&](const Vec3& other) {
                return masses[&other - r.data()] == masses[&atom - r.data()] && norm(other - image) < tolerance;
            });
        });
    };
    if (inertia.moments.size() == 2) return is_symmetry([](Vec3 atom) { return -atom; }) ? 2 : 1;

    const Vec3 a = std::ranges::max(r, {}, [](Vec3 atom) { return norm(atom); });
    const Vec3 b = std::ranges::max(r, {}, [&](Vec3 atom) { return norm(cross(a, atom)); });
    const Triad from(a, b);
    int count = 0;
    for (const Vec3 new_a : r) {
        if (std::abs(norm(new_a) - norm(a)) > tolerance) continue;
        for (const Vec3 new_b : r) {
            if (std::abs(norm(new_b) - norm(b)) > tolerance ||
                std::abs(norm(new_a - new_b) - norm(a - b)) > 2 * tolerance)
                continue;
            const Triad to(new_a, new_b);
            count += is_symmetry([&](Vec3 atom) {
                return dot(atom, from.x) * to.x + dot(atom, from.y) * to.y + dot(atom, from.z) * to.z;
            })
                         ? 1
                         : 0;
        }
    }
    return count;
}

}  // namespace hayate
