// With U = 1 - 2P, a symmetric matrix x has the part Π x = (x - U x U) / 2 between the occupied and the empty levels.
// The levels' distances from the Fermi level are A = (F - μ) U. On that part,
//
//     H x = s (A x + x A) + Π G Π x
//
// is s (ε_a - ε_i) + G, which has a negative eigenvalue if the model's response has one under -s. On the rest it is
// positive. Scaling x by the diagonal of A keeps those signs, and spares Lanczos's recurrence the wide spectrum of the
// core levels. Only the near blocks of x are kept, since exchange draws an electron to its hole.
#include "scf/sparse_model_hessian.hpp"

#include "core/lanczos.hpp"
#include "integrals/loaded_cells.hpp"
#include "scf/model_hessian.hpp"
#include "scf/steps.hpp"

namespace hayate {
namespace {

constexpr Truncation rough{1e-3, 10};

// A core level's energy magnifies the errors of P, so A is made from all of that and cut only then.
SparseMatrix distances_of(const InverseFactor& factor, const OperatorMatrix& fock, const Projection& state) {
    constexpr double looseness = 10;
    const Truncation truncation = factor.truncation().times(looseness);
    const SparseMatrix levels =
        shifted({1, factor.orthonormal(fock, looseness)}, -(state.levels.homo + state.levels.lumo) / 2, truncation);
    return truncated(product_plus({-2, levels}, state.density, {1, levels}, 0, Storage::symmetric, truncation),
                     {rough.cut / 3, rough.rounding});
}

/// Those of this rank's blocks on the diagonal.
std::vector<int> own_functions(const Blocking& blocking) {
    std::vector<int> functions;
    for (const int row : blocking.own_rows()) {
        for (const int function :
             std::span(blocking.function_at()).subspan(std::size_t(row) * block_order, block_order)) {
            if (function >= 0) functions.push_back(function);
        }
    }
    return functions;
}

class SparseModelHessian {
public:
    SparseModelHessian(const Cycles& cycles, const InverseFactor& factor, const OperatorMatrix& fock,
                       const Projection& state)
        : blocking_(factor.blocking()),
          backend_(blocking_.backend()),
          near_(factor.near_blocks()),
          exchange_(cycles.problem.exact_exchange),
          clouds_(backend_, clouds_of(cycles.problem.atoms->basis())),
          cells_(backend_, AtomCells(cycles.problem.atoms->basis().centres(), step::NearModelCoulomb::reach / 3)),
          own_functions_(backend_, own_functions(blocking_)),
          signs_(shifted({-2, state.density}, 1, rough)),
          distances_(distances_of(factor, fock, state)),
          diagonal_(backend_, distances_.diagonal()) {}

    [[nodiscard]] SparseMatrix start() const {
        return near([&](BlockElements elements, double* blocks) { return step::ScatterSymmetric{elements, blocks}; });
    }

    /// The blocks of x have norms of about 1 or less. They have that if norm(x) is 1.
    [[nodiscard]] SparseMatrix times(const SparseMatrix& x) const {
        const SparseMatrix y = by_distances(x), density = between_levels(y);
        Buffer<double> potentials(backend_, clouds_.size());
        backend_.for_each(
            Index(own_functions_.size()),
            step::NearModelCoulomb{clouds_.data(), cells_.view(), Buffer(backend_, density.diagonal()).data(),
                                   own_functions_.data(), potentials.data()});
        const SparseMatrix fock = near([&](BlockElements elements, double* blocks) {
            return step::SparseModelFock{elements,       density.view(),    clouds_.data(), exchange_,
                                         local_exchange, potentials.data(), blocks};
        });
        return by_distances(sum({-2 * suspect_response, product_within(near_, distances_, y, Storage::general, rough)},
                                {1, between_levels(fock)}, 0, {}));
    }

    [[nodiscard]] static SparseMatrix scaled(double factor, const SparseMatrix& x) {
        return shifted({factor, x}, 0, {});
    }
    static void add(double factor, const SparseMatrix& x, SparseMatrix& y) { y = sum({1, y}, {factor, x}, 0, {}); }
    [[nodiscard]] double dot(const SparseMatrix& x, const SparseMatrix& y) const {
        return trace_of_product(x, y) / blocking_.blocks();
    }
    [[nodiscard]] double norm(const SparseMatrix& x) const { return x.norm() / std::sqrt(blocking_.blocks()); }

private:
    template <class MakeStep>
    [[nodiscard]] SparseMatrix near(const MakeStep& make_step) const {
        return SparseMatrix::filled(blocking_, Storage::symmetric, near_, {},
                                    [&](Index count, BlockElements elements, double* blocks) {
                                        backend_.for_each(count, make_step(elements, blocks));
                                    });
    }

    [[nodiscard]] SparseMatrix by_distances(const SparseMatrix& x) const {
        return near([&](BlockElements elements, double* blocks) {
            return step::ScaleByDistances{elements, x.view(), diagonal_.data(), blocks};
        });
    }

    [[nodiscard]] SparseMatrix between_levels(const SparseMatrix& x) const {
        return sum({0.5, x}, {-0.5, product({signs_, x, signs_, Storage::symmetric, rough, rough, &near_})}, 0, {});
    }

    const Blocking& blocking_;
    Backend& backend_;
    const BlockPattern& near_;
    ExactExchange exchange_;
    Buffer<step::ChargeCloud> clouds_;
    LoadedCells cells_;
    Buffer<int> own_functions_;
    SparseMatrix signs_, distances_;  ///< U and A
    Buffer<double> diagonal_;         ///< of A
};

bool has_negative_eigenvalue(const SparseModelHessian& hessian) {
    constexpr int most_products = 120;
    SparseMatrix start = hessian.start();
    const LanczosBound bound(0, 1.5 * std::pow(start.norm(), 2));
    const Communicator& sharers = start.blocking().distribution().ranks;
    return has_eigenvalue_below(bound, hessian, std::move(start), most_products, sharers);
}

}  // namespace

bool hints_at_instability(const Cycles& cycles, const InverseFactor& factor, const OperatorMatrix& fock,
                          const Projection& state) {
    const bool is_narrow = state.levels.lumo - state.levels.homo < most_attraction(cycles.problem.exact_exchange);
    return cycles.machine.ranks.agree(is_narrow && has_negative_eigenvalue({cycles, factor, fock, state}));
}

}  // namespace hayate
