// Writes the Boys and Gauss-Rys interpolation tables of kernels/tables.hpp as a C++ file. The build runs it.
//
// Everything comes from one discrete measure in extended precision: Gauss-Legendre points t on [0, 1] with weights
// times exp(-T t²). Its moments in t² are the Boys functions, and its Gauss rule is the Rys quadrature (the
// discretised Stieltjes procedure of Gautschi, SIAM J. Sci. Stat. Comput. 3, 289, 1982).
#include <cmath>
#include <cstdio>
#include <functional>
#include <numbers>
#include <vector>

#include "kernels/tables.hpp"

namespace {

using Wide = long double;
using Values = std::vector<Wide>;
constexpr Wide wide_pi = std::numbers::pi_v<Wide>;

struct Node {
    Wide x, weight;
};

/// The positive half of a Gauss-Legendre rule, as x = t². 96 points integrate t^36 exp(-85 t²) to rounding.
std::vector<Node> legendre_rule() {
    constexpr int n = 96;
    std::vector<Node> nodes;
    for (int i = 0; i < n / 2; ++i) {
        Wide t = std::cos(wide_pi * (i + 0.75L) / (n + 0.5L));
        Wide slope = 0;
        for (int step = 0; step < 8; ++step) {
            const Wide value = std::legendrel(n, t);
            slope = n * (t * value - std::legendrel(n - 1, t)) / (t * t - 1);
            t -= value / slope;
        }
        nodes.push_back({t * t, 2 / ((1 - t * t) * slope * slope)});
    }
    return nodes;
}

std::vector<Node> rys_measure(Wide t) {
    static const std::vector<Node> legendre = legendre_rule();
    std::vector<Node> nodes = legendre;
    for (Node& node : nodes) node.weight *= 2 / std::sqrt(wide_pi) * std::exp(-t * node.x);
    return nodes;
}

Values boys(int order, Wide t) {
    Wide sum = 0;
    for (const Node& node : rys_measure(t)) sum += node.weight * std::pow(node.x, order);
    return {sum};
}

/// Monic orthogonal polynomials: p[k+1] = (x - a[k]) p[k] - b[k] p[k-1], with squared norms h[k].
struct Recurrence {
    Values a, b, h;

    Recurrence(const std::vector<Node>& nodes, int n) {
        Values p(nodes.size(), 1), below(nodes.size(), 0);
        for (int k = 0; k < n; ++k) {
            Wide norm = 0, moment = 0;
            for (std::size_t i = 0; i < nodes.size(); ++i) {
                norm += nodes[i].weight * p[i] * p[i];
                moment += nodes[i].weight * p[i] * p[i] * nodes[i].x;
            }
            a.push_back(moment / norm);
            b.push_back(k == 0 ? 0 : norm / h.back());
            h.push_back(norm);
            for (std::size_t i = 0; i < nodes.size(); ++i) {
                below[i] = std::exchange(p[i], (nodes[i].x - a[k]) * p[i] - b[k] * below[i]);
            }
        }
    }

    /// Sturm's count.
    [[nodiscard]] int roots_below(Wide x) const {
        int count = 0;
        Wide pivot = 1;
        for (std::size_t k = 0; k < a.size(); ++k) {
            pivot = a[k] - x - b[k] / pivot;
            if (pivot < 0) ++count;
        }
        return count;
    }

    /// Christoffel's number.
    [[nodiscard]] Wide weight_at(Wide x) const {
        Wide p = 1, below = 0, sum = 0;
        for (std::size_t k = 0; k < a.size(); ++k) {
            sum += p * p / h[k];
            below = std::exchange(p, (x - a[k]) * p - b[k] * below);
        }
        return 1 / sum;
    }
};

Values rys(int roots, Wide t) {
    const Recurrence recurrence(rys_measure(t), roots);
    Values values;
    for (int root = 0; root < roots; ++root) {
        Wide low = 0, high = 1;
        for (int step = 0; step < 70; ++step) {
            const Wide middle = (low + high) / 2;
            (recurrence.roots_below(middle) > root ? high : low) = middle;
        }
        values.insert(values.end(), {low, recurrence.weight_at(low)});
    }
    return values;
}

/// The coefficients, by power, of the polynomial through the points.
Values interpolate(const Values& x, Values y) {
    const std::size_t n = x.size();
    for (std::size_t order = 1; order < n; ++order) {
        for (std::size_t i = n - 1; i >= order; --i) y[i] = (y[i] - y[i - 1]) / (x[i] - x[i - order]);
    }
    for (std::size_t k = n - 1; k-- > 0;) {
        for (std::size_t i = k; i + 1 < n; ++i) y[i] -= x[k] * y[i + 1];
    }
    return y;
}

template <class Real>
void write_table(std::FILE* file, hayate::Table<Real> table, const std::function<Values(Wide)>& functions) {
    constexpr int terms = 4 * hayate::quads_per_polynomial<Real>;
    Values chebyshev_nodes;
    for (int i = 0; i < terms; ++i) chebyshev_nodes.push_back(std::cos(wide_pi * (i + 0.5L) / terms) / 2);
    for (int row = 0; row < table.rows(); ++row) {
        std::vector<Values> samples(table.functions);
        for (const Wide x : chebyshev_nodes) {
            const Values values = functions((row + x) / hayate::rows_per_unit);
            for (int f = 0; f < table.functions; ++f) samples[f].push_back(values[f]);
        }
        for (const Values& sample : samples) {
            for (const Wide c : interpolate(chebyshev_nodes, sample)) std::fprintf(file, "%a,", double(Real(c)));
        }
        std::fputc('\n', file);
    }
}

template <class Real>
void write_tables(std::FILE* file, const char* type) {
    std::fprintf(file, "template <> const Quad<%s>* host_tables<%s>() {\n", type, type);
    std::fprintf(file, "alignas(64) static const Quad<%s> quads[all_tables_size<%s>] = {\n", type, type);
    for (int order = 0; order <= hayate::max_boys_order; ++order) {
        write_table(file, hayate::boys_table<Real>(order), [&](Wide t) { return boys(order, t); });
    }
    for (int roots = 1; roots <= hayate::max_rys_roots; ++roots) {
        write_table(file, hayate::rys_table<Real>(roots), [&](Wide t) { return rys(roots, t); });
    }
    std::fputs("};\nreturn quads;\n}\n", file);
}

}  // namespace

int main(int argc, char** argv) {
    std::FILE* file = argc == 2 ? std::fopen(argv[1], "w") : nullptr;
    if (file == nullptr) {
        std::fputs("usage: make_tables WRITABLE_FILE\n", stderr);
        return 1;
    }
    std::fputs("#include \"kernels/tables.hpp\"\nnamespace hayate {\n", file);
    write_tables<float>(file, "float");
    write_tables<double>(file, "double");
    std::fputs("}\n", file);
    const bool failed = std::ferror(file) != 0;
    return std::fclose(file) != 0 || failed ? 1 : 0;
}
