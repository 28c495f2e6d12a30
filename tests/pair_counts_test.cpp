#include "integrals/pair_counts.hpp"

#include <gtest/gtest.h>

#include "integrals/exchange/exchange_plan.hpp"
#include "integrals/pair_plan.hpp"
#include "io/basis/basis_library.hpp"

namespace hayate {
namespace {

TEST(PairCounts, CountsWhatThePlansWillHold) {
    for (const auto& [name, side, tolerance] :
         {std::tuple{"6-31g*", 2, 1e-3}, {"6-31g*", 5, 0.1}, {"cc-pvdz", 2, 1e-3}}) {
        Molecule rock_salt;
        for (int i = 0; i < side * side * side; ++i) {
            const int x = i % side, y = i / side % side, z = i / side / side;
            rock_salt.atoms.push_back({(x + y + z) % 2 == 0 ? 8 : 1, 4.0 * Vec3{double(x), double(y), double(z)}});
        }
        const Basis basis(rock_salt, load_basis(name, rock_salt.elements(), AngularForm::by_family));
        const PairCounts counts(basis);
        const PairPlan plan(basis, CoulombChoice::direct);
        const ExchangePlan exchange(basis, plan.partners, plan.partners);
        EXPECT_NEAR(counts.distributions / double(plan.distributions.size()), 1, tolerance);
        EXPECT_NEAR((counts.segment_products + counts.segment_pairs) / double(exchange.bra_quads.size()), 1.05, 0.15);
    }
}

}  // namespace
}  // namespace hayate
