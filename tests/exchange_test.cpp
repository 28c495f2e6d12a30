#include <numeric>

#include "backends.hpp"
#include "integrals/exchange/exchange_engine.hpp"
#include "molecules.hpp"
#include "reference_integrals.hpp"

namespace hayate::support {
namespace {

using Dense = std::vector<double>;

constexpr ExactExchange hartree_fock{1, 0, 0}, long_range{0, 1, 0.4};

/// The part of K that comes from the integrals with all of four shells, each term passed through `change`.
template <class Change>
Dense exchange_of_four(const Basis& basis, const Dense& density, ExactExchange form, Change change) {
    const std::vector<PlacedShell> s = shells_of(basis);
    const std::size_t n = basis.size();
    Dense matrix(n * n);
    const auto add = [&](auto a, auto b, auto c, auto d, double integral) {
        for (const auto& [i, j, k, l] : {std::array{a, b, c, d}, {b, a, c, d}, {a, b, d, c}, {b, a, d, c}})
            matrix[k * n + i] = matrix[i * n + k] += change(integral * density[j * n + l]);
    };
    for (const auto& shells : {std::array{s[0], s[1], s[2], s[3]}, {s[0], s[2], s[1], s[3]}, {s[0], s[3], s[1], s[2]}})
        for_each_integral(shells, form.full != 0 ? INFINITY : form.omega, add);
    return matrix;
}

/// A symmetric matrix with zeros but between shell 0 or 1 and shell 2 or 3, which makes four blocks.
Dense block_of(const Basis& basis, const Dense& matrix, int number) {
    const std::vector<PlacedShell> shells = shells_of(basis);
    const PlacedShell &a = shells[number / 2], &b = shells[2 + number % 2];
    const std::size_t n = basis.size();
    Dense block(n * n);
    for (int i = a.first_function; i < a.first_function + a.shell->functions(); ++i) {
        for (int j = b.first_function; j < b.first_function + b.shell->functions(); ++j)
            block[i * n + j] = block[j * n + i] = matrix[i * n + j];
    }
    return block;
}

Dense reference_exchange(const Basis& basis, const Dense& density, ExactExchange form) {
    const std::vector<PlacedShell> s = shells_of(basis);
    const std::size_t n = basis.size(), m = s.size();
    Dense matrix(n * n);
    for (const auto& [factor, omega] :
         {std::pair<double, double>{form.full, INFINITY}, {form.attenuated, form.omega}}) {
        for (std::size_t i = 0; i < m * m * m * m; ++i) {
            for_each_integral({s[i % m], s[i / m % m], s[i / m / m % m], s[i / m / m / m]}, omega,
                              [&, scale = factor](auto a, auto b, auto c, auto d, double integral) {
                                  matrix[a * n + c] += scale * integral * density[b * n + d];
                              });
        }
    }
    return matrix;
}

/// Random, and falling with the distance as an insulator's does.
Dense local_density(const Basis& basis, unsigned seed) {
    const std::size_t n = basis.size();
    std::vector<Vec3> centres;
    for (const PlacedShell& shell : shells_of(basis))
        centres.resize(centres.size() + shell.shell->functions(), shell.centre);
    Dense density = random_symmetric(n, 1, seed);
    for (std::size_t i = 0; i < n * n; ++i) density[i] *= std::exp(-norm(centres[i / n] - centres[i % n]));
    return density;
}

class Exchange : public OnEachBackend {
protected:
    std::vector<Dense> exchange_matrices(const Basis& basis, const std::vector<Dense>& densities, ExactExchange form,
                                         CoulombThresholds thresholds, Share share = {}) {
        const PairList pairs(backend(), basis, share, CoulombChoice::direct, kept);
        std::vector<DensityMatrix> packed;
        for (const Dense& density : densities) packed.push_back(pack_density(pairs, density));
        count = {};
        std::vector<Dense> matrices;
        for (const OperatorMatrix& matrix : ExchangeEngine(pairs, basis).matrices(packed, form, thresholds, count))
            matrices.push_back(dense(matrix));
        return matrices;
    }

    Dense exchange_matrix(const Basis& basis, const Dense& density, ExactExchange form, CoulombThresholds thresholds,
                          Share share = {}) {
        return exchange_matrices(basis, {density}, form, thresholds, share).front();
    }

    /// K between shell 0 or 1 and shell 2 or 3, each from a density between the other two shells. The engine sums
    /// Cartesian integrals, which cancel in a distant spherical shell, so its rounding is measured against their size.
    void check_quartet(const Basis& basis, const Basis& cartesian, ExactExchange form, unsigned seed) {
        const Dense density = random_symmetric(basis.size(), 1, seed);
        const Dense expected = exchange_of_four(basis, density, form, std::identity{});
        const Dense gross = exchange_of_four(cartesian, Dense(std::size_t(cartesian.size()) * cartesian.size(), 1),
                                             form, [](double term) { return std::abs(term); });
        std::vector<Dense> densities;
        for (int block = 0; block < 4; ++block) densities.push_back(block_of(basis, density, block));
        for (const auto& [thresholds, tolerance] : {std::pair{all_double, 1e-12}, {all_single, 1e-5}}) {
            const std::vector<Dense> found = exchange_matrices(basis, densities, form, thresholds);
            for (int block = 0; block < 4; ++block) {
                EXPECT_LT(
                    largest_difference(block_of(basis, found[3 - block], block), block_of(basis, expected, block)),
                    tolerance * std::ranges::max(block_of(cartesian, gross, block)));
            }
        }
    }

    KeptBlocks kept = KeptBlocks::all;
    QuartetCount count;
};
HAYATE_ON_EACH_BACKEND(Exchange);

// They are more than one pass takes.
TEST_P(Exchange, TakesManyDensitiesOfEitherSymmetryAtOnce) {
    std::mt19937 random(3);
    const Basis basis = four_shells({2, 1, 0, 1}, true, 1, random);
    const PairList pairs(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
    const std::size_t n = basis.size();
    const Dense symmetric = local_density(basis, 1);
    Dense antisymmetric = local_density(basis, 2);
    for (std::size_t i = 0; i < n * n; ++i) antisymmetric[i] *= int(i / n > i % n) - int(i / n < i % n);
    const ExactExchange form{0.2, 0.5, 0.3};
    const std::array expected{reference_exchange(basis, symmetric, form),
                              reference_exchange(basis, antisymmetric, form)};

    std::vector<DensityMatrix> densities;
    for (int i = 0; i < 19; ++i) {
        densities.push_back((1 + 0.1 * i) * (i % 3 == 0
                                                 ? pack_density(pairs, antisymmetric, MatrixSymmetry::antisymmetric)
                                                 : pack_density(pairs, symmetric)));
    }
    for (const auto& [thresholds, tolerance] : {std::pair(all_double, 1e-11), {all_single, 1e-5}}) {
        const std::vector<OperatorMatrix> matrices =
            ExchangeEngine(pairs, basis).matrices(densities, form, thresholds, count);
        for (int i = 0; i < 19; ++i) {
            const double by_rows = i % 3 == 0 ? -1 : 1;
            EXPECT_LT(largest_difference(dense(by_rows / (1 + 0.1 * i) * matrices[i]), expected[i % 3 == 0 ? 1 : 0]),
                      tolerance)
                << i;
        }
    }
}

TEST_P(Exchange, EveryClassMatchesTheFourCentreIntegrals) {
    std::mt19937 random(5);
    for (int bra = 0; bra < PairClass::count; ++bra) {
        for (int ket = 0; ket <= bra; ++ket) {
            const PairClass ab = PairClass::numbered(bra), cd = PairClass::numbered(ket);
            for (const double distance : {0.0, random() % 2 == 0 ? 3.5 : 14.0}) {
                const ExactExchange form = random() % 3 == 0 ? long_range : hartree_fock;
                SCOPED_TRACE(::testing::Message() << "(" << ab.a << ab.b << "|" << cd.a << cd.b << ") at " << distance
                                                  << ", omega " << form.omega);
                const std::array l{ab.a, ab.b, cd.b, cd.a};
                const bool spherical = random() % 2 == 0;
                std::mt19937 twin = random;
                const Basis basis = four_shells(l, spherical, distance, random);
                check_quartet(basis, four_shells(l, false, distance, twin), form, random());
            }
        }
    }
}

TEST_P(Exchange, ContractedShellsMatchWithBothOperatorsAtOnce) {
    const Molecule molecule{{{3, {0.1, 0.2, -0.3}}, {1, {1.0, -0.9, 1.4}}}};
    const BasisSet set{"",
                       {{3, {{0, true, {30.0, 0.5}, {0.4, 0.7}}, {1, true, {3.0, 0.5}, {-0.3, 0.8}}}},
                        {1, {{0, true, {0.8}, {1}}, {2, true, {0.8}, {1}}}}}};
    const Basis basis(molecule, set);
    constexpr ExactExchange short_range{0.25, -0.25, 0.3};
    const Dense density = random_symmetric(basis.size(), 1, 11);
    static const Dense expected = reference_exchange(basis, density, short_range);
    EXPECT_LT(largest_difference(exchange_matrix(basis, density, short_range, all_double), expected), 1e-12);
    EXPECT_LT(largest_difference(exchange_matrix(basis, density, short_range, all_single), expected), 1e-6);
}

// The first atom's s shells share some primitives and not others, and the second's are more than their primitives.
TEST_P(Exchange, GeneralContractionsMatchTheFourCentreIntegrals) {
    const Molecule molecule{{{3, {0.1, 0.2, -0.3}}, {1, {1.0, -0.9, 1.4}}}};
    const BasisSet set{
        "",
        {{3,
          {{0, true, {30.0, 2.0, 0.5}, {0.4, 0.7, -0.1}}, {1, true, {2.0}, {1}}, {0, true, {2.0, 0.5}, {-0.9, 1.1}}}},
         {1, {{0, true, {0.8}, {1}}, {0, true, {0.8}, {-1}}}}}};
    const Basis basis(molecule, set);
    const Dense density = random_symmetric(basis.size(), 1, 12);
    static const Dense expected = reference_exchange(basis, density, hartree_fock);
    EXPECT_LT(largest_difference(exchange_matrix(basis, density, hartree_fock, all_double), expected), 1e-12);
    EXPECT_LT(largest_difference(exchange_matrix(basis, density, hartree_fock, all_single), expected), 1e-5);
}

// Zinc has 20 s, 16 p, 8 d, 2 f and 1 g primitives in cc-pVTZ, and up to six shells of one l share them.
TEST_P(Exchange, AGeneralContractionHasEachProductOfPrimitivesOnce) {
    const Molecule zinc{{{30, {}}}};
    const Basis basis(zinc, basis_for(zinc, "cc-pvtz"));
    const AtomPartners partners{{0}};
    const ExchangePlan plan(basis, partners, partners);
    const std::size_t products = plan.bra_quads.size() - plan.bras.size();
    EXPECT_LE(products, 47 * 48 / 2);
    EXPECT_GE(products, 46 * 47 / 2);  // those of the steepest s with the widest f and g are negligible
}

// For the density of one orbital, tr(DK) and tr(DJ) are the same integral. The two engines share only their tables.
// The second basis has long contractions of high l, whose products fill spare lanes and the CPU's tables many times.
TEST_P(Exchange, CancelsAnOrbitalsCoulombRepulsionWithItself) {
    const Molecule chain = waters(4, 5.5), pair = diatomic(3, 1, 1.1);
    const BasisSet high{"",
                        {{3,
                          {{2, true, {9.0, 3.0, 1.2, 0.5}, {0.2, 0.4, 0.5, 0.3}},
                           {3, true, {4.0, 1.5, 0.6}, {0.3, 0.6, 0.4}},
                           {3, false, {0.6}, {1}},
                           {4, true, {2.0, 0.7}, {0.5, 0.6}}}},
                         {1, {{0, true, {5.0, 1.1, 0.3}, {0.2, 0.5, 0.5}}, {1, true, {1.4, 0.4}, {0.4, 0.7}}}}}};
    for (const Basis& basis : {Basis(chain, basis_for(chain, "def2-svp")), Basis(pair, high),
                               Basis(water(), basis_for(water(), "cc-pvdz"))}) {
        const std::size_t n = basis.size();
        const Dense orbital = random_symmetric(n, 0.2, 3);
        Dense density(n * n);
        for (std::size_t i = 0; i < n * n; ++i) density[i] = orbital[i / n] * orbital[i % n];
        const PairList pairs(backend(), basis, {});
        QuartetCount unused;
        const Dense j = dense(
            CoulombEngine(pairs, machine().reduction).coulomb_matrix(pack_density(pairs, density), all_double, unused));
        const Dense k = exchange_matrix(basis, density, hartree_fock, all_double);
        for (std::size_t row = 0; row < n; ++row) {
            const auto on_orbital = [&](const Dense& matrix) {
                return std::inner_product(&matrix[row * n], &matrix[row * n] + n, orbital.begin(), 0.0);
            };
            EXPECT_NEAR(on_orbital(k), on_orbital(j), 1e-12) << n;
        }
    }
}

TEST_P(Exchange, ScreeningAndSinglePrecisionKeepTheMatrixAnywhereInSpace) {
    Molecule molecule = waters(12, 5.5);
    const BasisSet set = basis_for(molecule, "6-31g*");
    const Basis basis(molecule, set);
    const Dense density = local_density(basis, 8), exact = exchange_matrix(basis, density, hartree_fock, all_double);
    const double all = count.quartets.in_double;
    EXPECT_EQ(count.quartets.in_single, 0);
    for (Atom& atom : molecule.atoms) atom.position = atom.position + Vec3{900, -700, 800};
    EXPECT_LT(largest_difference(exchange_matrix(Basis(molecule, set), density, hartree_fock, {1e-10, 1e-3}), exact),
              2e-8);
    EXPECT_LT(count.quartets.in_single + count.quartets.in_double, all / 2);
    EXPECT_GT(count.quartets.single_share(), 0.25);
}

TEST_P(Exchange, WorkGrowsLinearlyAlongAnInsulatingChain) {
    const auto quartets = [&](int molecules) {
        const Molecule molecule = waters(molecules, 6);
        const Basis basis(molecule, basis_for(molecule, "sto-3g"));
        const PairList pairs(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
        const DensityMatrix density = pack_density(pairs, local_density(basis, 2));
        QuartetCount counted;
        ExchangeEngine(pairs, basis).count_only(std::span(&density, 1), hartree_fock, {1e-10, 0}, counted);
        return counted.quartets.in_double;
    };
    EXPECT_NEAR(std::log2(quartets(160) / quartets(80)), 1, 0.15);
}

// Each list has a point of a cubic lattice and all within two steps along each axis.
TEST_P(Exchange, ColoursDifferWithinEachListAndStayFew) {
    constexpr int side = 14, points = side * side * side, in_list = 5 * 5 * 5;
    NumberLists lists(points);
    for (int i = 0; i < points; ++i) {
        for (int j = 0; j < points; ++j) {
            const auto is_near = [&](int stride) { return std::abs(i / stride % side - j / stride % side) <= 2; };
            if (std::ranges::all_of(std::array{1, side, side * side}, is_near)) lists[i].push_back(j);
        }
    }
    const Colouring colouring(backend(), lists, points);
    const Colours colours = colouring.on_host();
    EXPECT_LE(colours.count, 2 * in_list);
    for (const std::vector<int>& list : lists) {
        std::vector<int> uses(colours.count);
        for (const int point : list) ASSERT_EQ(++uses.at(colours(point)), 1);
    }
}

// In a chain four times as long, a tile has no more bounds, and the tables have no more bytes for each cluster.
TEST_P(Exchange, ScreeningAndItsTablesGrowLinearlyWithinARange) {
    const auto size_for = [&](int molecules) {
        const Molecule molecule = waters(molecules, 6);
        const Basis basis(molecule, basis_for(molecule, "sto-3g"));
        const PairList pairs(backend(), basis, {}, CoulombChoice::direct, {25});
        const ExchangePlan plan(basis, pairs.plan().partners, pairs.layout().on_host().partners);
        const std::size_t before = backend().available();
        const ReachTables tables(backend(), plan);
        const CartesianBasis cartesian(pairs.layout(), basis, plan);
        const auto tiles = double(plan.tiles.size());
        const double clusters = plan.clusters();
        return std::array{tiles * tables.view().colours.count, tiles * tables.view().entries(),
                          double(before - backend().available()), double(cartesian.index().size()),
                          clusters * cartesian.index().colours.count};
    };
    const auto shorter = size_for(1000), longer = size_for(4000);
    for (std::size_t i = 0; i < shorter.size(); ++i)
        EXPECT_NEAR(std::log(longer[i] / shorter[i]) / std::log(4), 1, 0.15) << i;
}

// Five densities are interleaved on a GPU. The chain is so long that the clusters' colours repeat.
TEST_P(Exchange, WithinARangeIsWhatAllBlocksGiveForTheDensityThere) {
    const Molecule molecule = waters(160, 9);
    const Basis basis(molecule, basis_for(molecule, "sto-3g"));
    const PairList all(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
    const PairList near(backend(), basis, {}, CoulombChoice::direct, {25});
    ASSERT_LT(near.layout().size(), all.layout().size() / 3);
    const ExchangePlan plan(basis, near.plan().partners, near.layout().on_host().partners);
    ASSERT_TRUE(ReachTables(backend(), plan).view().colours.repeat());
    ASSERT_TRUE(CartesianBasis(near.layout(), basis, plan).index().colours.repeat());
    const std::size_t n = basis.size();
    const auto masked = [&](Dense matrix) {
        for (std::size_t i = 0; i < n * n; ++i)
            matrix[i] *= near.layout().on_host().index()(int(i / n), int(i % n)) >= 0;
        return matrix;
    };
    std::vector<DensityMatrix> of_all, of_near;
    for (unsigned seed = 0; seed < 5; ++seed) {
        const Dense density = masked(random_symmetric(n, 0.1, seed));  // as large at the edge as anywhere
        of_all.push_back(pack_density(all, density));
        of_near.push_back(pack_density(near, density));
    }
    const ExchangeEngine whole(all, basis), cut(near, basis);
    for (const auto& [double_above, tolerance] : {std::pair{0.0, 1e-12}, {1e-3, 1e-7}}) {
        const auto expected = whole.matrices(of_all, hartree_fock, {1e-8, double_above}, count),
                   found = cut.matrices(of_near, hartree_fock, {1e-8, double_above}, count);
        for (int i = 0; i < 5; ++i)
            EXPECT_LT(largest_difference(dense(found[i]), masked(dense(expected[i]))), tolerance) << i;
    }
    std::vector<Vec3> expected(basis.atom_count()), found = expected;
    whole.add_gradient(std::span(of_all).first(2), hartree_fock, {1e-8, 0}, expected);
    cut.add_gradient(std::span(of_near).first(2), hartree_fock, {1e-8, 0}, found);
    for (int atom = 0; atom < basis.atom_count(); ++atom) EXPECT_LT(norm(found[atom] - expected[atom]), 1e-11);
}

// Only the longest chain has lists of chunks, and so many bras that a GPU's warps follow those.
TEST_P(Exchange, EachLinkOfAPeriodicChainAddsTheSameEnergy) {
    const auto energy_and_first_force = [&](int molecules) {
        const Molecule molecule = waters(molecules, 9);
        const Basis basis(molecule, basis_for(molecule, "sto-3g"));
        const PairList pairs(backend(), basis, {}, CoulombChoice::direct, {25});
        const DensityMatrix density(pairs.layout(), Buffer(backend(), Dense(pairs.layout().size(), 0.1)));
        const ExchangeEngine engine(pairs, basis);
        std::vector<Vec3> gradient(basis.atom_count());
        engine.add_gradient(std::span(&density, 1), hartree_fock, {1e-11, 0}, gradient);
        return std::pair(
            expectation(density, engine.matrices(std::span(&density, 1), hartree_fock, {1e-11, 0}, count).front()),
            gradient.front());
    };
    const auto [of_20, force] = energy_and_first_force(20);
    const double per_molecule = (energy_and_first_force(40).first - of_20) / 20;
    const auto [of_1000, same_force] = energy_and_first_force(1000);
    EXPECT_NEAR((of_1000 - of_20) / 980, per_molecule, 1e-9);
    EXPECT_LT(norm(same_force - force), 1e-8);
}

// So many shells have their bras in bands, and most clusters and chunks are screened away.
TEST_P(Exchange, EachOfManyDistantCopiesHasTheMatrixOfOne) {
    constexpr int copies = 70;
    const Molecule one = waters(3, 5.5);
    Molecule many;
    for (int copy = 0; copy < copies; ++copy) {
        const int site = copy * 29 % copies;
        for (const Atom& atom : one.atoms)
            many.atoms.push_back({atom.element, atom.position + 60 * Vec3{double(site % 5), double(site / 5 % 4),
                                                                          std::floor(site / 20.0)}});
    }
    const Basis small(one, basis_for(one, "sto-3g")), large(many, basis_for(many, "sto-3g"));
    const std::size_t m = small.size(), n = large.size();
    const auto repeated = [&](const Dense& block) {
        Dense matrix(n * n);
        for (std::size_t i = 0; i < n * m; ++i) matrix[i / m * n + i / m / m * m + i % m] = block[i % (m * m)];
        return matrix;
    };
    const Dense density = local_density(small, 6);
    const Dense expected = repeated(exchange_matrix(small, density, hartree_fock, all_double));
    for (const KeptBlocks blocks : {KeptBlocks::all, KeptBlocks{25}}) {
        kept = blocks;
        EXPECT_LT(largest_difference(exchange_matrix(large, repeated(density), hartree_fock, {1e-13, 0}), expected),
                  1e-11);
    }
}

TEST_P(Exchange, SharesAndSpinsAddUpToTheSame) {
    const Molecule molecule = waters(4, 5.5);
    const Basis basis(molecule, basis_for(molecule, "6-31g"));
    const std::vector<Dense> densities{local_density(basis, 1), local_density(basis, 2)};
    std::vector<Dense> sums(2, Dense(densities[0].size()));
    for (int rank = 0; rank < 3; ++rank) {
        const auto parts = exchange_matrices(basis, densities, hartree_fock, all_double, Share::even(rank, 3));
        EXPECT_GT(count.quartets.in_double, 0);
        for (int spin = 0; spin < 2; ++spin)
            std::ranges::transform(sums[spin], parts[spin], sums[spin].begin(), std::plus{});
    }
    for (int spin = 0; spin < 2; ++spin)
        EXPECT_LT(largest_difference(sums[spin], exchange_matrix(basis, densities[spin], hartree_fock, all_double)),
                  1e-13);
}

TEST_P(Exchange, BatchesUnderAMemoryCapWalkTheSameQuartets) {
    const Molecule molecule = waters(24, 5.5);
    const Basis basis(molecule, basis_for(molecule, "sto-3g"));
    const PairList pairs(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
    const ExchangeEngine engine(pairs, basis);
    const DensityMatrix density = pack_density(pairs, local_density(basis, 4));
    QuartetCount roomy, cramped;
    engine.count_only(std::span(&density, 1), hartree_fock, {1e-9, 1e-4}, roomy);
    // There is room for the dense density, its largest elements, and the weights of about 16 tiles.
    const std::size_t n = basis.size(), shells = round_up(shells_of(basis).size(), cluster_size);
    leave_room(n * n * sizeof(double) + (shells + 4 * 16) * shells * sizeof(float));
    engine.count_only(std::span(&density, 1), hartree_fock, {1e-9, 1e-4}, cramped);
    EXPECT_EQ(cramped.quartets.in_single, roomy.quartets.in_single);
    EXPECT_EQ(cramped.quartets.in_double, roomy.quartets.in_double);
}

// The energy is quadratic, so a central difference is exact.
TEST_P(Exchange, EachSpinsMatrixIsTheDerivativeOfTheEnergy) {
    const Basis basis(water(), basis_for(water(), "6-31g*"));
    const PairList pairs(backend(), basis, {}, CoulombChoice::direct, KeptBlocks::all);
    const Promolecule atoms(backend(), basis, pairs.layout());
    const Accuracy accuracy({Precision::double_only, 1e-8, {}, {}}, 1);
    ExchangeTerm term(pairs, basis, {0.2, 0.45, 0.33}, atoms.density(), accuracy);
    const DensityMatrix direction = pack_density(pairs, random_symmetric(basis.size(), 0.1, 9));
    for (const auto& [spins, moved] : {std::pair{1, 0}, {2, 0}, {2, 1}}) {
        std::vector<OperatorMatrix> matrices(spins);
        const auto energy_at = [&, count = spins, which = moved](double distance) {
            std::vector<DensityMatrix> densities;
            for (int spin = 0; spin < count; ++spin) {
                densities.push_back(pack_density(pairs, local_density(basis, spin)));
                matrices[spin] = OperatorMatrix::zeros(pairs.layout());
            }
            backend().add(distance, direction, densities[which]);
            return term.add(densities, matrices);
        };
        const double ahead = energy_at(0.5);
        term.forget();  // so that the increments' rule is not all that is tested
        const double slope = ahead - energy_at(-0.5);
        energy_at(0);
        EXPECT_NEAR(backend().dot(direction, matrices[moved]), slope, 1e-9);
    }
}

}  // namespace
}  // namespace hayate::support
