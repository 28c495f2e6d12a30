// A quarter of a closed shell's orbital Hessian, with a share c of exact exchange, is
//
//     H_ia,jb = (ε_a - ε_i) δ_ij δ_ab + 4 (ia|jb) - c [(ij|ab) + (ib|ja)] + 4 (ia|f_xc|jb).
//
// The model neglects differential overlap among Löwdin's functions, (μν|κλ) = δ_μν δ_κλ γ_μκ, and takes f_xc for some
// exchange within each atom. With G = H - diag(ε_a - ε_i), the state is unstable if the response
//
//     R = (ε_a - ε_i)^(-1/2) G (ε_b - ε_j)^(-1/2)
//
// has an eigenvalue under -1. Lanczos's recurrence settles that in a few products of dense matrices.
#include "scf/model_hessian.hpp"

#include <algorithm>
#include <cmath>

#include "backend/steps.hpp"
#include "core/lanczos.hpp"
#include "linalg/products.hpp"
#include "scf/steps.hpp"

namespace hayate {
namespace {

constexpr int most_lanczos_steps = 40;

/// R, on matrices with a row for each occupied orbital from `first` on, and a column for each empty one before `end`.
class ModelResponse {
public:
    ModelResponse(const Cycles& cycles, const SharedMatrix& orbitals, const Levels& levels, int first, int end)
        : distribution_(cycles.machine.distribution),
          exchange_(cycles.problem.exact_exchange),
          clouds_(distribution_.backend, clouds_of(cycles.problem.atoms->basis())),
          occupied_(in_lowdins_functions(cycles, orbitals, first, levels.occupied)),
          empty_(in_lowdins_functions(cycles, orbitals, levels.occupied, end)),
          roots_(distribution_.matrix(occupied_.rows(), empty_.rows(), [&](int i, int a) {
              return std::sqrt(std::max(levels.energies[levels.occupied + a] - levels.energies[first + i], 0.0));
          })) {}

    [[nodiscard]] SharedMatrix times(const SharedMatrix& vector) const {
        SharedMatrix x = vector.clone();
        divide_by_roots(x);
        const SharedMatrix half = product(distribution_, x, empty_);
        SharedMatrix density = inner_product(distribution_, occupied_, half);
        distribution_.backend.add(1, inner_product(distribution_, half, occupied_).slab.values(),
                                  density.slab.values());

        const Buffer<double> charges = distribution_.diagonal(density);
        const int functions = density.rows();
        distribution_.backend.for_each(density.slab.size(),
                                       step::ModelExchange{clouds_.data(), functions, density.first, exchange_,
                                                           local_exchange, density.slab.data()});
        distribution_.backend.for_each(
            density.slab.columns(),
            step::ModelCoulomb{clouds_.data(), functions, density.first, charges.data(), density.slab.data()});
        x = outer_product(distribution_, product(distribution_, occupied_, density), empty_);
        divide_by_roots(x);
        return x;
    }

    [[nodiscard]] SharedMatrix scaled(double factor, const SharedMatrix& x) const {
        SharedMatrix y = distribution_.zeros(x.rows(), x.columns);
        if (factor != 0) add(factor, x, y);
        return y;
    }
    void add(double factor, const SharedMatrix& x, SharedMatrix& y) const {
        distribution_.backend.add(factor, x.slab.values(), y.slab.values());
    }
    [[nodiscard]] double dot(const SharedMatrix& x, const SharedMatrix& y) const {
        return distribution_.ranks.total(x.slab.size() > 0 ? distribution_.backend.dot(x.slab.values(), y.slab.values())
                                                           : 0);
    }
    [[nodiscard]] double norm(const SharedMatrix& x) const { return std::sqrt(dot(x, x)); }

private:
    [[nodiscard]] SharedMatrix in_lowdins_functions(const Cycles& cycles, const SharedMatrix& orbitals, int first,
                                                    int end) const {
        return cycles.problem.orthogonaliser.in_lowdins_functions(
            distribution_, distribution_.transposed(distribution_.columns_from(orbitals, first), end - first));
    }

    void divide_by_roots(SharedMatrix& x) const {
        constexpr double least = 1e-2;
        distribution_.backend.for_each(x.slab.size(), step::Precondition{roots_.slab.data(), least, 0, x.slab.data()});
    }

    const MatrixDistribution& distribution_;
    ExactExchange exchange_;
    Buffer<step::ChargeCloud> clouds_;
    SharedMatrix occupied_, empty_;  ///< in rows
    SharedMatrix roots_;             ///< of ε_a - ε_i
};

}  // namespace

/// Each function's charge is taken for a Gaussian with its <r²>, which is 3 / 2p.
std::vector<step::ChargeCloud> clouds_of(const Basis& basis) {
    std::map<int, std::vector<double>> by_kind;
    for (const auto& [kind, own] : basis.kinds()) {
        for (const NormalisedShell& shell : own.shells) {
            double norm = 0, moment = 0;
            for (const auto& a : shell.terms) {
                for (const auto& b : shell.terms) {
                    norm += a.coefficient * b.coefficient * radial_overlap(shell.l, a.exponent + b.exponent);
                    moment += a.coefficient * b.coefficient * radial_overlap(shell.l + 1, a.exponent + b.exponent);
                }
            }
            by_kind[kind].insert(by_kind[kind].end(), shell.functions(), moment / norm / 1.5);
        }
    }
    std::vector<step::ChargeCloud> clouds;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        for (const double spread : by_kind[basis.kind(atom)]) clouds.push_back({basis.atom(atom).position, spread});
    }
    return clouds;
}

double most_attraction(ExactExchange exchange) {
    constexpr double of_all_exchange = 1.2;
    return of_all_exchange *
           std::min(1.0, std::max(exchange.full, exchange.full + exchange.attenuated) + local_exchange);
}

bool hints_at_instability(const Cycles& cycles, const SharedMatrix& orbitals, Levels levels) {
    const MatrixDistribution& distribution = cycles.machine.distribution;
    const Communicator& ranks = cycles.machine.ranks;
    ranks.copy_from(0, levels.energies);
    const std::optional<double> homo = levels.homo(), lumo = levels.lumo();
    const double reach = most_attraction(cycles.problem.exact_exchange);
    if (!homo || !lumo || *lumo - *homo >= reach) return false;
    const auto count_up_to = [&](double energy) {
        return int(std::ranges::upper_bound(levels.energies, energy) - levels.energies.begin());
    };
    const int first = count_up_to(*lumo - reach), end = count_up_to(*homo + reach);
    const ModelResponse response(cycles, orbitals, levels, first, end);

    const int rows = levels.occupied - first, columns = end - levels.occupied;
    SharedMatrix start =
        distribution.matrix(rows, columns, [&](int i, int a) { return scattered(Index(a) * rows + i); });
    return has_eigenvalue_below({suspect_response, double(rows) * columns}, response, std::move(start),
                                most_lanczos_steps, ranks);
}

}  // namespace hayate
