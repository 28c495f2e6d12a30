// The loop that walks a tile of shell pairs for the derivatives of exact exchange, compiled once for each width and
// precision.
#include "cpu/gathered_columns.hpp"
#include "integrals/exchange/kernels/derivative_walks.hpp"

namespace hayate {
namespace {

using namespace simd;

/// The lanes' sums stay in vectors, in the scratch that K's passes have for their factors, until the tile is done. Only
/// a slope by the bra's other atom has no place there.
class DerivativeColumns : public GatheredColumns {
public:
    DerivativeColumns(const ExchangeWork<Real>& work, const ExchangeDerivatives& target, const Ket* kets,
                      ExchangeScratch scratch)
        : GatheredColumns(work, kets, scratch),
          work_(work),
          target_(target),
          sums_(reinterpret_cast<T*>(scratch.factors)),
          of_c_(cartesian_count(work.pairs.shells[kets->c].l)),
          row_(of_c_ + cartesian_count(work.pairs.shells[kets->d].l)),
          least_(Real(1e-3) * work.skip) {
        for (int lane = 0; lane < width; ++lane) {
            for (int side = 0; side < 2; ++side) {
                const CartesianShell& shell = work.pairs.shells[side == 0 ? kets[lane].c : kets[lane].d];
                atoms_[side][lane] = shell.atom;
                columns_[side][lane] = shell.first;
                moves_ |= has_slopes() && target.slopes.moves(shell.atom);
            }
        }
        const Index size = has_slopes() ? slope_place(work.pairs.index.functions, 0, Mover::row, 0) * row_
                                        : curvature_place(target.hessian.atoms, 0, 0, 0);
        for (Index i = 0; i < size; ++i) sums_[i] = T{};
    }

    [[nodiscard]] bool moves() const { return moves_; }

    struct Slopes {
        DerivativeColumns& columns;
        int other_atom, x, spin;

        HAYATE_INLINE void add(Mover mover, int row, int side, int function, T value) const {
            if (mover == Mover::other) return columns.add_slope_by(other_atom, x, spin, row, side, function, value);
            columns.sums_[columns.slope_place(row, spin, mover, x) * columns.row_ + side * columns.of_c_ + function] +=
                value;
        }
    };

    [[nodiscard]] Slopes slopes(int /*atom*/, int other_atom, int x, int spin) { return {*this, other_atom, x, spin}; }

    void add_curvature(int atom, int x, int side, int y, T value) { sums_[curvature_place(atom, x, side, y)] += value; }

    [[gnu::noinline]] void add_curvature_of_kets(int x, int y, T value) const {
        for (int lane = 0; lane < width; ++lane)
            target_.hessian.add(atoms_[0][lane], x, atoms_[1][lane], y, value[lane]);
    }

    [[gnu::noinline]] void add_curvature_of_bra(int a, int x, int b, int y, T value) const {
        target_.hessian.add(a, x, b, y, Math<T>::sum(value));
    }

    void finish() {
        scatter();
        for (int shell = 0; has_slopes() && shell < work_.pairs.shell_count; ++shell)
            scatter_slopes(work_.pairs.shells[shell]);
        for (int i = 0; !has_slopes() && i < curvature_place(target_.hessian.atoms, 0, 0, 0); ++i) {
            for (int lane = 0; lane < width; ++lane) {
                if (sums_[i][lane] != 0)
                    target_.hessian.add(i / 18, i / 6 % 3, atoms_[i / 3 % 2][lane], i % 3, sums_[i][lane]);
            }
        }
    }

private:
    [[nodiscard]] bool has_slopes() const { return target_.kind != ExchangeDerivatives::Kind::curvatures; }
    [[nodiscard]] Index slope_place(int row, int spin, Mover mover, int x) const {
        return ((Index(row) * work_.batch_size + spin) * 3 + int(mover)) * 3 + x;
    }
    [[nodiscard]] static int curvature_place(int atom, int x, int side, int y) {
        return ((atom * 3 + x) * 2 + side) * 3 + y;
    }

    HAYATE_INLINE void add_unless_tiny(double* element, Real value) const {
        if (!(std::abs(value) <= least_)) atomic_add(element, value);
    }

    [[gnu::noinline]] void add_slope_by(int atom, int x, int spin, int row, int side, int function, T value) const {
        if (!target_.slopes.moves(atom)) return;
        double* elements = target_.slopes.of(atom, x, spin) + Index(row) * work_.pairs.index.pitch + function;
        for (int lane = 0; lane < width; ++lane) add_unless_tiny(elements + columns_[side][lane], value[lane]);
    }

    void scatter_slopes(const CartesianShell& shell) const {
        for (int i = 0; i < cartesian_count(shell.l) * work_.batch_size * 9; ++i) {
            const int x = i % 3, spin = i / 9 % work_.batch_size, row = shell.first + i / 9 / work_.batch_size;
            const auto mover = Mover(i / 3 % 3);
            const T* sums = sums_ + slope_place(row, spin, mover, x) * row_;
            for (int lane = 0; lane < width; ++lane) {
                const int atom = mover == Mover::row ? shell.atom : atoms_[mover == Mover::c ? 0 : 1][lane];
                if (!target_.slopes.moves(atom)) continue;
                double* elements = target_.slopes.of(atom, x, spin) + Index(row) * work_.pairs.index.pitch;
                for (int k = 0; k < row_; ++k) {
                    const int column = k < of_c_ ? columns_[0][lane] + k : columns_[1][lane] + k - of_c_;
                    add_unless_tiny(elements + column, sums[k][lane]);
                }
            }
        }
    }

    const ExchangeWork<Real>& work_;
    const ExchangeDerivatives& target_;
    T* sums_;
    int of_c_, row_;
    Real least_;
    int atoms_[2][width], columns_[2][width];  ///< by side and lane
    bool moves_ = false;
};

template <template <class, class, class> class Walk, class Shape>
[[gnu::noinline]] void walk_class(const ExchangeWork<Real>& work, const ExchangeDerivatives& target, int place,
                                  int first_lane, DerivativeColumns& columns) {
    const int index = work.batch.tiles[place];
    for (int pass = 0; pass < Shape::passes(PairClass::numbered(work.pairs.tiles[index].kind)); ++pass) {
        Walk<Shape, T, DerivativeColumns> walk(work, target, index, first_lane, pass, columns);
        for_each_bra(work, PairClass{Shape::a, Shape::b}.number(), place,
                     [&](const Bra& bra, float weight) HAYATE_LAMBDA { walk.add(bra, weight); });
        walk.finish();
    }
}

void walk_bras(const ExchangeWork<Real>& work, const ExchangeDerivatives& target, int place, ExchangeScratch scratch) {
    const int index = work.batch.tiles[place];
    const KetTile& tile = work.pairs.tiles[index];
    for (int first = 0; first < tile.count; first += width) {
        DerivativeColumns columns(work, target, work.pairs.kets + Index(index) * tile_size + first, scratch);
        for (int kind = tile.kind; kind < PairClass::count; ++kind) {
            if (work.pairs.first_bra[kind] == work.pairs.first_bra[kind + 1]) continue;
            if (target.kind == ExchangeDerivatives::Kind::curvatures) {
                with_derivative_shape<max_hessian_l>(kind, [&]<class Shape>(Shape) {
                    walk_class<ExchangeCurvatureWalk, Shape>(work, target, place, first, columns);
                });
            } else {
                with_derivative_shape<max_shell_l>(kind, [&]<class Shape>(Shape) {
                    walk_class<ExchangeSlopeWalk, Shape>(work, target, place, first, columns);
                });
            }
        }
        columns.finish();
    }
}

}  // namespace

template <>
ExchangeDerivativeLoop<Real> exchange_derivative_loop<Real, lane_bytes>() {
    return walk_bras;
}

}  // namespace hayate
