// The first and second derivatives of the grid's weights. A point's share is P / Σ P_C over the cell functions. With
// ℓ_C = ln P_C, p_C = P_C / Σ P and m = Σ p_C ∇ℓ_C,
//
//     ∇w / w = λ = ∇ℓ - m,    ∇∇w / w = λ λᵀ + m mᵀ - Σ p_C ∇ℓ_C ∇ℓ_Cᵀ + ∇∇ℓ - Σ p_C ∇∇ℓ_C.
#pragma once

#include <array>

#include "derivatives/kernels/xc_steps.hpp"
#include "grid/kernels/weight_steps.hpp"

namespace hayate {

/// One factor s(x) of an atom's cell function, where x = (r - r') q and q is a function of the distance R between
/// the atom and its rival.
class CellFactor {
public:
    HAYATE_HD CellFactor(Vec3 point, Vec3 position, Vec3 rival, double x, double per_width)
        : r_{norm(position - point), norm(rival - point)},
          away_{(1 / r_[0]) * (position - point), (1 / r_[1]) * (rival - point)},
          apart_(position - rival),
          x_(x),
          q_(per_width),
          slope_(PartitionView::log_slope(x)),
          q1_(-per_width * step::DifferentiateWeights::widening(norm(apart_), per_width)) {}

    /// Of ln s, by the atom (side 0) or its rival.
    [[nodiscard]] HAYATE_HD Vec3 slope(int side) const { return slope_ * slope_of_x(side); }

    /// Calls add(side, i, other side, j, the second derivative of ln s), for one order of the two sides.
    template <class Add>
    HAYATE_HD void for_each_curvature(Add&& add) const {
        const double polynomial = 16 + x_ * (29 + x_ * (20 + 5 * x_));
        const double bend = slope_ * (3 / (1 + x_) + 1 / (1 - x_) - (29 + x_ * (40 + 15 * x_)) / polynomial);
        const double q2 = bend_of_q(), difference = r_[0] - r_[1];
        for (int sides = 0; sides < 3; ++sides) {
            const int s = sides / 2, t = (sides + 1) / 2;
            const Vec3 of_s = slope_of_x(s), of_t = slope_of_x(t);
            for (int ij = 0; ij < 9; ++ij) {
                const int i = ij / 3, j = ij % 3;
                const double unit = i == j ? 1 : 0;
                double of_x = sign(s) * sign(t) *
                              (q1_ * (away_[s][i] * apart_[j] + apart_[i] * away_[t][j]) +
                               difference * (q1_ * unit + q2 * apart_[i] * apart_[j]));
                if (s == t) of_x += sign(s) * q_ * (unit - away_[s][i] * away_[s][j]) / r_[s];
                add(s, i, t, j, bend * of_s[i] * of_t[j] + slope_ * of_x);
            }
        }
    }

private:
    [[nodiscard]] HAYATE_HD static double sign(int side) { return side == 0 ? 1 : -1; }
    [[nodiscard]] HAYATE_HD Vec3 slope_of_x(int side) const {
        return sign(side) * (q_ * away_[side] + ((r_[0] - r_[1]) * q1_) * apart_);
    }

    /// (1/R d/dR)² q. For the capped distance c, c' / c = (1 / c - 1 / cap) S, with the series S of 1 / (1 - R / cap).
    [[nodiscard]] HAYATE_HD double bend_of_q() const {
        constexpr double cap = PartitionView::distance_cap;
        const double distance = norm(apart_);
        if (distance >= PartitionView::cap_reach) return 0;
        double series = 0, slope_of_series = 0;
        for (int m = 0; m < PartitionView::cap_terms; ++m) {
            slope_of_series = (series + slope_of_series * distance) / cap;
            series = 1 + series * (distance / cap);
        }
        const double inverse = PartitionView::a * q_, widening = (inverse - 1 / cap) * series;
        const double slope_of_widening = (inverse - 1 / cap) * slope_of_series - widening * inverse * series;
        return (q_ * (widening * widening - slope_of_widening) - q1_) / (distance * distance);
    }

    std::array<double, 2> r_;
    std::array<Vec3, 2> away_;
    Vec3 apart_;
    double x_, q_, slope_;
    double q1_;  ///< 1/R dq/dR
};

/// The cell functions at a point of a batch.
class PointCells {
public:
    /// `scale` is the energy or the charge that depends on the point's weight.
    HAYATE_HD PointCells(const PartitionView& partition, const GridView& grid, Index i, double scale)
        : owner(grid.blocks[i / block_points].atom),
          partition_(partition),
          point_(partition.atoms[owner].position + grid.offsets[grid.offset_of[i]]),
          r_(norm(point_ - partition.atoms[owner].position)),
          least_share_(step::DifferentiateWeights::negligible_energy / std::fabs(scale)),
          own_(least_share_ < 1 ? partition.cell(owner, point_, r_, 0) : 0) {}

    /// Calls body(atom, p_C), for the owner first, unless the weight is constant there.
    template <class Body>
    HAYATE_HD void for_each_cell(Body&& body) const {
        const double share = own_ == 0 || own_ == 1 ? 0 : partition_.share(owner, point_);
        if (share == 0) return;
        const double total = own_ / share;
        body(owner, share);
        partition_.for_each_rival(owner, point_, r_, [&](int rival, double rival_r, double x, double /*per_width*/) {
            const double cell = x > -1 ? partition_.cell(rival, point_, rival_r, least_share_ * total) : 0;
            if (cell > 0) body(rival, cell / total);
            return true;
        });
    }

    /// Calls body(the atom and its rival, their factor) for the factors of a cell function that are not constant.
    template <class Body>
    HAYATE_HD void for_each_factor(int atom, Body&& body) const {
        const Vec3 position = partition_.atoms[atom].position;
        partition_.for_each_rival(
            atom, point_, norm(point_ - position), [&](int rival, double /*rival_r*/, double x, double per_width) {
                const int atoms[2] = {atom, rival};
                if (std::fabs(x) < 1)
                    body(atoms, CellFactor(point_, position, partition_.atoms[rival].position, x, per_width));
                return true;
            });
    }

    const int owner;

private:
    const PartitionView& partition_;
    Vec3 point_;
    double r_, least_share_, own_;
};

namespace step {

/// λ, for all atoms but the point's own.
struct DisplaceWeights {
    PartitionView partition;
    GridView grid;
    const double *weights, *density;
    FieldSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const PointCells cells(partition, grid, i, weights[i] * density[i]);
        cells.for_each_cell([&](int atom, double share) {
            cells.for_each_factor(atom, [&](const int* atoms, const CellFactor& factor) {
                for (int side = 0; side < 2; ++side) {
                    const Vec3 slope = ((atom == cells.owner ? 1 : 0) - share) * factor.slope(side);
                    for (int x = 0; x < 3; ++x) slopes.of_weights(3 * atoms[side] + x)[i] += slope[x];
                }
            });
        });
    }
};

struct OnCells {
    PartitionView partition;
    GridView grid;
    const double *weights, *energy_density;
};

/// The outer products that a point has in ∇∇w.
struct CountWeightProducts : OnCells {
    int* counts;

    HAYATE_HD void operator()(Index i) const {
        int count = 0;
        PointCells(partition, grid, i, weights[i] * energy_density[i]).for_each_cell([&](int, double) { ++count; });
        counts[i] = count > 0 ? count + 2 : 0;
    }
};

/// Writes those products' vectors as columns, each with its factor in the Hessian's half, and adds the rest of ∇∇w. The
/// columns start as zeros.
struct CurveWeights : OnCells {
    Index first_point;
    const int* first_column;  ///< by item
    double *vectors, *factors;
    HessianSums hessian;

    HAYATE_HD void operator()(Index item) const {
        constexpr int lambda = 0, mean = 1;
        const Index i = first_point + item;
        const double energy = weights[i] * energy_density[i];
        const PointCells cells(partition, grid, i, energy);
        int next = 2;
        cells.for_each_cell([&](int atom, double share) {
            const int own = next++;
            const double in_lambda = (atom == cells.owner ? 1 : 0) - share;
            factors[first_column[item] + lambda] = factors[first_column[item] + mean] = energy / 2;
            factors[first_column[item] + own] = -share * energy / 2;
            cells.for_each_factor(atom, [&](const int* atoms, const CellFactor& factor) {
                for (int side = 0; side < 2; ++side) {
                    const Vec3 slope = factor.slope(side);
                    add(first_column[item] + lambda, cells.owner, atoms[side], in_lambda * slope);
                    add(first_column[item] + mean, cells.owner, atoms[side], share * slope);
                    add(first_column[item] + own, cells.owner, atoms[side], slope);
                }
                factor.for_each_curvature([&](int s, int x, int t, int y, double curvature) {
                    hessian.add_relative_to(cells.owner, atoms[s], x, atoms[t], y,
                                            (s == t ? 0.5 : 1) * energy * in_lambda * curvature);
                });
            });
        });
    }

    HAYATE_HD void add(int column, int owner, int atom, Vec3 slope) const {
        double* vector = vectors + Index(column) * 3 * hessian.atoms;
        for (int x = 0; x < 3 && atom != owner; ++x) {
            vector[3 * atom + x] += slope[x];
            vector[3 * owner + x] -= slope[x];
        }
    }
};

}  // namespace step
}  // namespace hayate
