// Steps over the lanes of a rank's tiles, which differentiate a matrix by the centres of its functions: once for the
// matrix itself, and twice for its trace with a density.
#pragma once

#include "derivatives/kernels/axis_product.hpp"
#include "kernels/nuclear_derivatives.hpp"

namespace hayate {

/// A term of the overlap or of the kinetic energy, and its derivatives by A. Both depend only on A - B.
class TwoCentreTerm {
public:
    HAYATE_HD TwoCentreTerm(const Product& product, bool kinetic, Monomial m, Monomial n, int order)
        : kinetic_(kinetic) {
        for (int x = 0; x < 3; ++x) {
            const int i = power_on(x, m), j = power_on(x, n);
            differentiate(product, i, order, s_[x], [&](int power) { return product.overlap(x, power, j); });
            if (kinetic)
                differentiate(product, i, order, t_[x], [&](int power) { return product.kinetic(x, power, j); });
        }
    }

    /// Along up to two axes. A negative one is none.
    [[nodiscard]] HAYATE_HD double slope(int first, int second = -1) const {
        const auto order = [&](int axis) { return int(first == axis) + int(second == axis); };
        const double x = s_[0][order(0)], y = s_[1][order(1)], z = s_[2][order(2)];
        return kinetic_ ? t_[0][order(0)] * y * z + x * t_[1][order(1)] * z + x * y * t_[2][order(2)] : x * y * z;
    }

private:
    template <class Value>
    HAYATE_HD static void differentiate(const Product& product, int i, int order, double* values, Value&& value) {
        const auto slope = [&](int power) { return product.by_first_centre(power, value); };
        values[0] = value(i);
        values[1] = slope(i);
        if (order == 2) values[2] = product.by_first_centre(i, slope);
    }

    bool kinetic_;
    double s_[3][3] = {}, t_[3][3] = {};  ///< by axis and order
};

namespace step {

struct AddTwoCentreSlopes {
    PairsView pairs;
    Tiles tiles;
    bool kinetic;
    MatrixSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        const int a = product.first_atom(), b = product.second_atom();
        if (a == b || !(slopes.moves(a) || slopes.moves(b))) return;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const TwoCentreTerm term(product, kinetic, m, n, 1);
            const Vec3 by_a = factor * on_each_axis([&](int x) { return term.slope(x); });
            slopes.add_to_all_spins(a, place, by_a);
            slopes.add_to_all_spins(b, place, -by_a);
        });
    }
};

struct AddTwoCentreCurvatures {
    PairsView pairs;
    Tiles tiles;
    bool kinetic;
    const double* density;
    HessianSums hessian;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Product product(pairs, pairs.distributions[at.distribution()]);
        if (product.first_atom() == product.second_atom()) return;
        double sums[9] = {};
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const TwoCentreTerm term(product, kinetic, m, n, 2);
            for (int xy = 0; xy < 9; ++xy) sums[xy] -= factor * density[place] * term.slope(xy / 3, xy % 3);
        });
        for (int xy = 0; xy < 9; ++xy)
            hessian.add(product.first_atom(), xy / 3, product.second_atom(), xy % 3, sums[xy]);
    }
};

/// Of a potential that stays where it is. The tiles' classes are one higher than their distributions'.
struct AddPotentialSlopes {
    PairsView pairs;
    Tiles tiles;
    const double* potentials;
    MatrixSlopes slopes;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Distribution bra = pairs.distributions[at.distribution()];
        const Product product(pairs, bra);
        const int a = product.first_atom(), b = product.second_atom();
        if (!slopes.moves(a) && !slopes.moves(b)) return;
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const ExpandedTerm term(pairs, bra, m, n);
            const auto with = [&](int x, const HermiteSeries& moved) {
                return factor * term.plain().with(x, moved).in(at, potentials);
            };
            slopes.add_to_all_spins(a, place, on_each_axis([&](int x) { return with(x, term.by_a(x)); }));
            slopes.add_to_all_spins(b, place, on_each_axis([&](int x) { return with(x, term.by_b(x)); }));
        });
    }
};

/// The same with two classes more.
struct AddPotentialCurvatures {
    PairsView pairs;
    Tiles tiles;
    const double* potentials;
    const double* density;
    HessianSums hessian;

    HAYATE_HD void operator()(Index i) const {
        const TileLane at(tiles, i);
        if (at.empty()) return;
        const Distribution bra = pairs.distributions[at.distribution()];
        const Product product(pairs, bra);
        if (product.first_atom() == product.second_atom()) return;
        double sums[9] = {};
        product.for_each_term([&](Index place, double factor, Monomial m, Monomial n) {
            const ExpandedTerm term(pairs, bra, m, n);
            const HermiteSeries by_b[3] = {term.by_b(0), term.by_b(1), term.by_b(2)};
            for (int x = 0; x < 3; ++x) {
                const HermiteSeries by_a = term.by_a(x), by_both = term.by_a_and_b(x);
                for (int y = 0; y < 3; ++y) {
                    const HermiteProduct moved = term.plain().with(x, by_a).with(y, x == y ? by_both : by_b[y]);
                    sums[3 * x + y] += factor * density[place] * moved.in(at, potentials);
                }
            }
        });
        for (int xy = 0; xy < 9; ++xy)
            hessian.add(product.first_atom(), xy / 3, product.second_atom(), xy % 3, sums[xy]);
    }
};

/// Adds a multiple of a packed matrix to one of another layout. An item is a row and a column.
struct AddRepacked {
    PackedIndex from, to;
    double factor;
    const double* values;
    double* sums;

    HAYATE_HD void operator()(Index i) const {
        const int row = int(i / from.functions), column = int(i % from.functions);
        if (column <= row && from(row, column) >= 0 && to(row, column) >= 0)
            sums[to(row, column)] += factor * values[from(row, column)];
    }
};

}  // namespace step
}  // namespace hayate
