// The division of space among atoms of Stratmann, Scuseria and Frisch, Chem. Phys. Lett. 257, 213 (1996). An atom's
// cell function is a product of steps, one for each other atom, in (r_A - r_B) / (0.64 R_AB). R_AB is capped, as by
// Laqua, Kussmann and Ochsenfeld, J. Chem. Phys. 149, 204111 (2018), or every atom would matter at a distant point.
#pragma once

#include <algorithm>

#include "grid/neighbours.hpp"
#include "kernels/cells.hpp"

namespace hayate {

struct PartitionView {
    static constexpr double a = 0.64;
    /// In bohr. Laqua's 5 moves energies by as much as the default grid's error, and 10 doubles the cost.
    static constexpr double distance_cap = 7;
    static constexpr double widest_step = a * distance_cap;
    /// The capped distance is -cap × expm1 of this many terms of the series of ln(1 - R / cap), and is constant to
    /// rounding from `cap_reach` on.
    static constexpr int cap_terms = 12;
    static constexpr double cap_reach = 1.45 * distance_cap;
    /// A smaller share counts as none, and its point is dropped.
    static constexpr double least_share = 1e-11;
    /// A cell function is left out of a sum that is this much larger.
    static constexpr double negligible_cell = 1e-14;

    const Neighbourhood* atoms;  ///< beyond each radius, the capped distance is the cap
    const Neighbour* neighbours;
    CellsView cells;

    /// The part of a point that belongs to an atom.
    [[nodiscard]] HAYATE_HD double share(int atom, Vec3 point) const {
        const double r = norm(point - atoms[atom].position), own = cell(atom, point, r, 0);
        if (own == 0) return 0;
        double total = own;
        for_each_rival(atom, point, r, [&](int rival, double rival_r, double x, double /*per_width*/) {
            if (x > -1) total += cell(rival, point, rival_r, negligible_cell * total);
            return own > least_share * total;
        });
        return own > least_share * total ? own / total : 0;
    }

    /// The cell function of an atom at a point that is `r` away from it, or 0 if that is under `least`.
    [[nodiscard]] HAYATE_HD double cell(int atom, Vec3 point, double r, double least) const {
        double product = 1;
        for_each_rival(atom, point, r, [&](int /*rival*/, double /*rival_r*/, double x, double /*per_width*/) {
            // Stratmann's polynomial, factored so that it is accurate near its zero.
            const double y = (1 - x) * (1 - x);
            if (x > -1) product *= x < 1 ? y * y * (16 + x * (29 + x * (20 + 5 * x))) / 32 : 0;
            return product > least;
        });
        return product > least ? product : 0;
    }

    /// The derivative of the logarithm of a step by its argument, which lies between -1 and 1.
    [[nodiscard]] HAYATE_HD static double log_slope(double x) {
        return -35 * (1 + x) * (1 + x) * (1 + x) / ((1 - x) * (16 + x * (29 + x * (20 + 5 * x))));
    }

    /// Calls body(rival, its distance from the point, x, per_width), until that returns false, for all atoms whose step
    /// against `atom` has an argument x over -1, and for some others.
    template <class Body>
    HAYATE_INLINE void for_each_rival(int atom, Vec3 point, double r, Body&& body) const {
        const Neighbourhood home = atoms[atom];
        const double outmost = r + widest_step;
        // An atom that is R from this one is at least R - r from the point.
        const double reach = std::min(2 / (1 - a) * r, r + outmost);
        for (Index k = home.begin; k < home.end; ++k) {
            const Neighbour rival = neighbours[k];
            if (rival.distance >= reach) return;
            const double square = squared_norm(point - atoms[rival.atom].position);
            if (square >= outmost * outmost) continue;
            const double rival_r = std::sqrt(square);
            if (!body(rival.atom, rival_r, (r - rival_r) * rival.per_width, rival.per_width)) return;
        }
        if (home.radius >= reach) return;
        bool wanted = true;
        cells.for_each_within(point, outmost, [&](int rival, Vec3 position) {
            if (!wanted || squared_norm(position - home.position) < home.radius * home.radius) return;
            const double rival_r = norm(point - position);
            wanted = body(rival, rival_r, (r - rival_r) * (1 / widest_step), 1 / widest_step);
        });
    }
};

}  // namespace hayate
