// K of the large classes of quartets. A GPU's thread has room for one pass over a ket's functions, and makes the roots
// and the axes' factors anew for each. A CPU's cache holds the factors of all passes, so here they are made once.
#include "cpu/gathered_columns.hpp"
#include "integrals/exchange/kernels/quartet_loop.hpp"

namespace hayate::simd {
namespace {

/// The factors ⟨(x₁ - A)^i (x₁ - B)^j (x₂ - C)^k (x₂ - D)^l⟩ on one axis, in the rows l (c + 1) + k.
template <class Shape>
HAYATE_INLINE void tabulate_axis(const Root<T>& root, int x, PairClass ket, T* rows) {
    constexpr Index size = Shape::factors;
    const QuartetAxis<T>& axis = root.axes[x];
    Moments<Shape::a + Shape::b, T> moments(root.spread, axis.from_a, root.weights[x]);
    Real power = 0;
    for (int m = 0;; ++m, ++power) {
        T values[Shape::a + Shape::b + 1];
        up_to(Int<Shape::a + Shape::b>{}, [&](auto n) HAYATE_LAMBDA { values[n] = moments.row[n]; });
        transfer<Shape::a, Shape::b>(values, axis.ab, [&](int i, int j, T value) HAYATE_LAMBDA {
            rows[m * size + Shape::place(i, j, 0, 0)] = value;
        });
        if (m == ket.a + ket.b) break;
        moments.raise(power, root.spread, axis.from_c);
    }
    // f(k, l) = f(k + 1, l - 1) + (C - D) f(k, l - 1). Going down in k, it overwrites only rows past c that are spent.
    const T cd = axis.cd;
    for (int l = 1; l <= ket.b; ++l, rows += (ket.a + 1) * size) {
        for (int k = ket.a + ket.b - l; k >= 0; --k) {
            const T* from = rows + k * size;
            T* to = rows + (ket.a + 1 + k) * size;
            up_to(Int<size - 1>{}, [&](auto n) HAYATE_LAMBDA { to[n] = from[size + n] + cd * from[n]; });
        }
    }
}

/// The most that divide a pass's integrals and leave some of 16 registers for the factors.
constexpr int sums_at_once(int count) {
    int some = 10;
    while (count % some != 0) --some;
    return some;
}

/// Some of a pass's integrals, as Σ x y z over roots that are `stride` apart.
template <class Shape, int First, int... I>
HAYATE_INLINE void sum_over_roots(const T* x, const T* y, const T* z, Index stride, Index end, T* integrals,
                                  std::integer_sequence<int, I...> /*some*/) {
    T sums[sizeof...(I)] = {};
    for (const T* last = x + end; x != last; x += stride, y += stride, z += stride) {
        ((sums[I] += x[Int<Shape::places(First + I).x>::value] * y[Int<Shape::places(First + I).y>::value] *
                     z[Int<Shape::places(First + I).z>::value]),
         ...);
    }
    ((integrals[First + I] = sums[I]), ...);
}

/// The rows of one of a bra's shells in the columns of a pass's two functions.
struct ShellRows {
    T *c, *d;  ///< as ColumnsInLanes::at() has them
};

/// K_ic += (ij|cd) D_jd and K_id += (ij|cd) D_jc, where i is the one shell's function and j the other's.
template <int Rows, int RowStep, int Others, int OtherStep>
HAYATE_INLINE void add_to_rows(const T* integrals, ShellRows own, ShellRows other, Index stride) {
    constexpr int some = Rows % 5 == 0 ? 5 : Rows % 3 == 0 ? 3 : 1;
    for (int first = 0; first < Rows; first += some) {
        T of_c[some] = {}, of_d[some] = {};
        for (int j = 0; j < Others; ++j) {
            const T density_c = other.c[j * stride], density_d = other.d[j * stride];
            up_to(Int<some - 1>{}, [&](auto i) HAYATE_LAMBDA {
                const T integral = integrals[(first + i) * RowStep + j * OtherStep];
                of_c[i] += integral * density_d;
                of_d[i] += integral * density_c;
            });
        }
        up_to(Int<some - 1>{}, [&](auto i) HAYATE_LAMBDA {
            own.c[(first + i) * stride + 1] += of_c[i];
            own.d[(first + i) * stride + 1] += of_d[i];
        });
    }
}

/// The factors of one bra with the lanes' kets, by root, axis and row. The roots may be of several quartets of
/// primitives.
template <class Shape>
class FactorTables {
public:
    FactorTables(PairClass ket, T* room)
        : ket_(ket), room_(room), of_axis_(Index(ket.a + 1) * (ket.b + 1) * Shape::factors) {
        const Index roots = (Shape::a + Shape::b + ket.a + ket.b) / 2 + 1, of_root = 3 * of_axis_;
        capacity_ = of_root * (least_for_factors / of_root > roots ? least_for_factors / of_root : roots);
        for (int n = 0; n < cartesian_count(ket.a); ++n) of_c_[n] = monomial(ket.a, n);
        for (int n = 0; n < cartesian_count(ket.b); ++n) of_d_[n] = monomial(ket.b, n);
    }

    [[nodiscard]] bool is_full() const { return used_ == capacity_; }

    [[gnu::noinline]] void add(const Root<T>& root) {
        HAYATE_KEEP_LOOP
        for (int x = 0; x < 3; ++x, used_ += of_axis_) tabulate_axis<Shape>(root, x, ket_, room_ + used_);
    }

    /// Adds the terms to K, and empties the tables. The rows are the first of the bra's shells.
    [[gnu::noinline]] void contract(const GatheredColumns& columns, int row_of_a, int row_of_b, int densities) {
        if (used_ == 0) return;
        const auto row = [&](int k, int l) { return room_ + (l * (ket_.a + 1) + k) * Shape::factors; };
        for (int c = 0; c < cartesian_count(ket_.a); ++c) {
            for (int d = 0; d < cartesian_count(ket_.b); ++d) {
                const T *x = row(of_c_[c].x, of_d_[d].x), *y = row(of_c_[c].y, of_d_[d].y) + of_axis_,
                        *z = row(of_c_[c].z, of_d_[d].z) + 2 * of_axis_;
                constexpr int some = sums_at_once(Shape::size);
                T integrals[Shape::size];
                up_to(Int<Shape::size / some - 1>{}, [&](auto block) HAYATE_LAMBDA {
                    sum_over_roots<Shape, decltype(block)::value * some>(x, y, z, 3 * of_axis_, used_, integrals,
                                                                         std::make_integer_sequence<int, some>{});
                });
                for (int which = 0; which < densities; ++which) {
                    const ShellRows a{columns.at(which, row_of_a, 0, c), columns.at(which, row_of_a, 1, d)};
                    const ShellRows b{columns.at(which, row_of_b, 0, c), columns.at(which, row_of_b, 1, d)};
                    add_to_rows<Shape::na, Shape::nb, Shape::nb, 1>(integrals, a, b, columns.row_stride());
                    add_to_rows<Shape::nb, 1, Shape::na, Shape::nb>(integrals, b, a, columns.row_stride());
                }
            }
        }
        used_ = 0;
    }

private:
    PairClass ket_;
    T* room_;
    Index of_axis_, capacity_, used_ = 0;
    Monomial of_c_[cartesian_count(max_shell_l)]{}, of_d_[cartesian_count(max_shell_l)]{};
};

template <class Shape>
[[gnu::noinline]] void walk_class(const ExchangeWork<Real>& work, int place, int first_lane, GatheredColumns& columns,
                                  T* room) {
    const int index = work.batch.tiles[place];
    const KetTile& tile = work.pairs.tiles[index];
    QuartetLoop<Shape, T> loop(work, index, first_lane, 0, 0);
    FactorTables<Shape> tables(PairClass::numbered(tile.kind), room);
    int a = -1;
    for_each_bra(work, PairClass{Shape::a, Shape::b}.number(), place, [&](const Bra& bra, float weight) HAYATE_LAMBDA {
        if (bra.a != a) loop.set_first_shell(a = bra.a, columns);
        columns.open(bra.b);
        const auto contract = [&] {
            tables.contract(columns, work.pairs.shells[a].first, bra.first_of_b, work.batch_size);
        };
        loop.for_each(bra, weight, [&](const PrimitiveQuartet<T>&, const Root<T>& root, Index, int) HAYATE_LAMBDA {
            if (tables.is_full()) contract();
            tables.add(root);
        });
        contract();
    });
    loop.count(tile.count - first_lane < width ? tile.count - first_lane : width);
}

}  // namespace

void walk_by_tables(const ExchangeWork<Real>& work, int kind, int place, int first_lane, GatheredColumns& columns,
                    T* tables) {
    as_constant<PairClass::count - 1>(kind, [&](auto number) HAYATE_LAMBDA {
        constexpr PairClass bra = PairClass::numbered(decltype(number)::value);
        walk_class<QuartetShape<bra.a, bra.b, by_pass, by_pass>>(work, place, first_lane, columns, tables);
    });
}

}  // namespace hayate::simd
