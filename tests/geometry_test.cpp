// Internal coordinates and the searches, on model surfaces.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <random>
#include <set>

#include "core/errors.hpp"
#include "core/lapack.hpp"
#include "core/units.hpp"
#include "geometry/frame.hpp"
#include "geometry/optimiser.hpp"
#include "geometry/stationary_point.hpp"
#include "geometry/unreached_atoms.hpp"
#include "geometry/vibrations.hpp"
#include "input_support.hpp"

namespace hayate {
namespace {

using Kind = Internal::Kind;

Positions shaken(Positions positions, double size, unsigned seed) {
    std::mt19937 random(seed);
    for (double& x : components(positions)) x += std::uniform_real_distribution(-size, size)(random);
    return positions;
}

Molecule molecule_of(int element, const Positions& positions) {
    return Molecule{std::vector(positions.size(), Atom{element, {}})}.at(positions);
}

/// A zigzag of carbon atoms.
Positions chain(int atoms) {
    Positions positions;
    for (int i = 0; i < atoms; ++i) positions.push_back({2.38 * i, 1.68 * (i % 2), 0});
    return positions;
}

/// Springs along a chain, with bends at `angle` and threefold torsions. Its least energy is 0.
Surface force_field(double angle) {
    return [angle](const Positions& at) {
        Sample sample{at, 0, std::vector<Vec3>(at.size())};
        const auto add = [&](Internal internal, auto&& term) {
            const Measured measured(internal, at);
            const auto [energy, slope] = term(measured.value);
            sample.energy += energy;
            for (int i = 0; i < internal.size(); ++i) sample.gradient[internal.atoms[i]] += slope * measured.slopes[i];
        };
        const auto spring = [](double stiffness, double rest) {
            return [=](double x) { return std::pair(stiffness * (x - rest) * (x - rest) / 2, stiffness * (x - rest)); };
        };
        for (int i = 0; i < std::ssize(at); ++i) {
            if (i >= 1) add({Kind::stretch, {i - 1, i}}, spring(0.3, 2.9));
            if (i >= 2) add({Kind::bend, {i - 2, i - 1, i}}, spring(0.2, angle));
            if (i >= 3 && angle < pi)
                add({Kind::torsion, {i - 3, i - 2, i - 1, i}},
                    [](double x) { return std::pair(2e-3 * (1 + std::cos(3 * x)), -6e-3 * std::sin(3 * x)); });
        }
        return sample;
    };
}

std::optional<Sample> lennard_jones(const Positions& at) {
    constexpr double depth = 2e-3, distance = 7;
    Sample sample{at, 0, std::vector<Vec3>(at.size())};
    for (std::size_t a = 0; a < at.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const Vec3 r = at[a] - at[b];
            const double sixth = std::pow(distance / norm(r), 6);
            sample.energy += depth * sixth * (sixth - 2);
            const Vec3 slope = (12 * depth * sixth * (1 - sixth) / squared_norm(r)) * r;
            sample.gradient[a] += slope;
            sample.gradient[b] -= slope;
        }
    }
    return sample;
}

SearchResult search(const Molecule& molecule, const Surface& surface, const SearchSettings& settings = {}) {
    return optimise(molecule, surface(meeting(settings.constraints, molecule)).value(), surface, settings,
                    [](const SearchStep&) {});
}

/// A cube of water molecules, out of order.
Molecule water_cube(int side) {
    Molecule cube;
    for (int i = 0; i < side * side * side; ++i) {
        const std::array place{i % side, i / side % side, i / side / side};
        const Vec3 oxygen = 5.6 * Vec3{double(place[0]), double(place[1]), double(place[2])};
        cube.atoms.insert(cube.atoms.end(),
                          {{8, oxygen}, {1, oxygen + Vec3{1.8, 0, 0}}, {1, oxygen + Vec3{-0.45, 1.5, 0.9}}});
    }
    return cube.at(shaken(cube.positions(), 0.2, 1));
}

/// A spring on each internal coordinate, up to twice as stiff or soft as the model's. All rest in a shaken copy.
Surface network(const Molecule& molecule) {
    const Molecule at_rest = molecule.at(shaken(molecule.positions(), 0.1, 2));
    const Connectivity set(at_rest);
    const Numbers rest = set.values(at_rest.positions());
    Numbers stiffness = set.stiffness(at_rest.positions());
    for (std::size_t q = 0; q < stiffness.size(); ++q) stiffness[q] *= std::exp2(std::sin(double(q)));
    return [=](const Positions& at) {
        Sample sample{at, 0, std::vector<Vec3>(at.size())};
        for (std::size_t q = 0; q < rest.size(); ++q) {
            const Internal& internal = set.internals()[q];
            const Measured measured(internal, at);
            const double strain = internal.difference(measured.value, rest[q]);
            sample.energy += stiffness[q] * strain * strain / 2;
            for (int i = 0; i < internal.size(); ++i)
                sample.gradient[internal.atoms[i]] += (stiffness[q] * strain) * measured.slopes[i];
        }
        return sample;
    };
}

std::vector<Numbers> trajectory(const Molecule& molecule, const SearchSettings& settings) {
    const Surface surface = network(molecule);
    std::vector<Numbers> points;
    std::ignore = optimise(molecule, surface(meeting(settings.constraints, molecule)).value(), surface, settings,
                           [&](const SearchStep& step) { points.push_back(as_numbers(step.sample.positions)); });
    return points;
}

TEST(LargeSearch, TakesTheStepsOfADenseOne) {
    const Molecule molecule = water_cube(4);
    std::string rigid_bonds;
    for (int oxygen = 1; oxygen < 192; oxygen += 3)
        rigid_bonds += fmt::format("bond {0} {1}; bond {0} {2};", oxygen, oxygen + 1, oxygen + 2);
    for (const std::string& frozen :
         {std::string(), std::string("atoms 1-30; bond 40 100; dihedral 50 49 52 54"), "atoms 1;" + rigid_bonds}) {
        SearchSettings settings{.most_gradients = 6, .trust_radius = 0.2};
        if (!frozen.empty()) settings.constraints = parse_constraints(frozen, molecule.positions());
        const std::vector<Numbers> dense = trajectory(molecule, settings);
        settings.large_from = 0;
        const std::vector<Numbers> large = trajectory(molecule, settings);
        ASSERT_EQ(dense.size(), 6);
        ASSERT_EQ(large.size(), 6);
        for (std::size_t i = 1; i < dense.size(); ++i) {
            EXPECT_LT(norm(large[i] - dense[i]), 1e-6 * norm(dense[i] - dense[i - 1])) << i << frozen;
        }
    }
}

TEST(LargeSearch, TakesTheSameStepsOnAnyThreads) {
    const int usual = omp_get_max_threads();
    const auto end_on = [](int threads) {
        omp_set_num_threads(threads);
        set_blas_threads(threads);
        return trajectory(water_cube(5), {.most_gradients = 4}).back();
    };
    const Numbers of_one = end_on(1), of_three = end_on(3);
    EXPECT_EQ(norm(of_three - of_one), 0);
    EXPECT_EQ(norm(end_on(usual) - of_one), 0);
}

// A dense search takes 43 steps, and too long for a test.
TEST(LargeSearch, RelaxesHundredsOfAtoms) {
    const Molecule molecule = water_cube(5);
    const SearchResult result = search(molecule, network(molecule), {.most_gradients = 45});
    EXPECT_EQ(result.end, SearchResult::End::converged);
    EXPECT_LT(result.last.energy, 1e-6);
}

// Sweeps alone would take back less and less of the longest wave, as the square of its length.
TEST(Multigrid, IsSymmetricAndSolvesForTheLongestWaveAtAnySize) {
    const Constraints none;
    for (const int side : {5, 12}) {
        const Molecule molecule = water_cube(side);
        const Connectivity set(molecule);
        const Frame frame(set, none, molecule.positions());
        const Multigrid multigrid = frame.stiffness({set.weights()}).multigrid();
        Positions wave;
        for (const Vec3 at : molecule.positions()) wave.push_back({std::cos(pi * at.x / (5.6 * side)), 0, 0});
        const auto forces_of = [&](const Positions& step) {
            return frame.cartesian_gradient(set.weights() * frame.internal_step(as_numbers(step)));
        };
        const Numbers smooth = forces_of(wave), rough = forces_of(shaken(Positions(wave.size()), 1, 1));
        EXPECT_NEAR(dot(smooth, multigrid.solve(smooth)) / dot(smooth, as_numbers(wave)), 1, 0.5) << side;
        EXPECT_NEAR(dot(rough, multigrid.solve(smooth)), dot(smooth, multigrid.solve(rough)), 1e-9);
    }
}

TEST(UnreachedAtoms, FindsTheNearestThatIsLeft) {
    const Positions positions = shaken(Positions(200), 30, 1);
    std::vector<double> radii;
    for (int atom = 0; atom < 200; ++atom) radii.push_back(0.6 + atom % 4);
    UnreachedAtoms unreached(positions, radii);
    for (int atom = 0; atom < 199; ++atom) {
        ASSERT_TRUE(unreached.contains(atom));
        unreached.remove(atom);
        ASSERT_FALSE(unreached.contains(atom));
        const auto gap = [&](int other) { return norm(positions[atom] - positions[other]) - radii[other]; };
        int nearest = atom + 1;
        for (int other = nearest; other < 200; ++other) nearest = gap(other) < gap(nearest) ? other : nearest;
        EXPECT_EQ(unreached.nearest_to(atom).second, nearest);
    }
}

// In so thin a gas no atoms touch, and all stretches are links.
TEST(Connectivity, LinksFarFragmentsByTheShortestTree) {
    const Positions positions = shaken(Positions(60), 300, 1);
    std::set<std::pair<int, int>> links, tree;
    const Connectivity set(molecule_of(2, positions));
    for (const Internal& internal : set.internals()) {
        if (internal.kind == Kind::stretch) links.insert(std::minmax(internal.atoms[0], internal.atoms[1]));
    }
    for (std::set<int> reached{0}; reached.size() < positions.size();) {
        std::tuple shortest(1e9, 0, 0);
        for (const int a : reached) {
            for (int b = 0; b < std::ssize(positions); ++b) {
                if (!reached.contains(b)) shortest = std::min(shortest, {norm(positions[a] - positions[b]), a, b});
            }
        }
        const auto [length, from, to] = shortest;
        tree.insert(std::minmax(from, to));
        reached.insert(to);
    }
    EXPECT_EQ(links, tree);
}

TEST(Constraints, TakeFromAGradientWhatADenseBasisTakes) {
    const Positions positions = shaken(chain(80), 0.3, 1), gradient = shaken(Positions(80), 1, 2);
    // The last of these follows from the others.
    std::string text = "atoms 40; angle 1 2 3; dihedral 60 61 62 63;";
    for (int atom = 1; atom < 80; ++atom) text += fmt::format("bond {} {};", atom, atom + 1);
    const Constraints constraints = parse_constraints(text + "bond 1 3", positions);
    std::vector<Numbers> taken = constraints.rigid_motions(positions);
    const auto take = [&](const Positions& direction) { extend(taken, as_numbers(direction), 1e-8); };
    for (int i = 0; i < 3; ++i) {
        Positions direction(80);
        components(direction)[3 * 39 + i] = 1;
        take(direction);
    }
    for (const Fixed& fixed : constraints.internals) {
        Positions direction(80);
        for (int i = 0; i < fixed.internal.size(); ++i)
            direction[fixed.internal.atoms[i]] = Measured(fixed.internal, positions).slopes[i];
        take(direction);
    }
    Numbers rest = as_numbers(gradient);
    project_out(taken, rest);
    EXPECT_LT(norm(constraints.free_part(positions, gradient) - rest), 1e-11);
}

TEST(LargeSearch, EndsInTheMinimumOfADenseOne) {
    const Molecule molecule = molecule_of(6, shaken(chain(60), 0.15, 3));
    const Surface surface = force_field(1.95);
    for (const Constraints& constraints :
         {Constraints(), parse_constraints("atoms 1,30; bond 5 55; angle 10 11 12 100", molecule.positions())}) {
        const SearchResult dense = search(molecule, surface, {.constraints = constraints}),
                           large = search(molecule, surface, {.constraints = constraints, .large_from = 0});
        ASSERT_EQ(large.end, SearchResult::End::converged);
        EXPECT_NEAR(large.last.energy, dense.last.energy, 2e-6);
        EXPECT_LE(large.gradients, dense.gradients + 2);
        for (const Fixed& fixed : constraints.internals)
            EXPECT_NEAR(Measured(fixed.internal, large.last.positions).value, fixed.value, 1e-5);
        for (const int atom : constraints.atoms)
            EXPECT_EQ(norm(large.last.positions[atom] - molecule.atoms[atom].position), 0);
    }
}

TEST(LargeSearch, StaysWhereThereIsNoForce) {
    const Surface flat = [](const Positions& at) { return Sample{at, 0, std::vector<Vec3>(at.size())}; };
    EXPECT_EQ(search(molecule_of(6, chain(5)), flat, {.large_from = 0}).gradients, 1);
}

TEST(Internal, SlopesAreTheValuesDerivatives) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const Positions at = shaken(chain(4), 0.8, seed);
        const Internal internal{Kind(seed % 4), {0, 1, 2, 3}, unit({1, 2, -1})};
        const Measured measured(internal, at);
        for (int i = 0; i < 3 * internal.size(); ++i) {
            Positions ahead = at, behind = at;
            components(ahead)[i] += 1e-5;
            components(behind)[i] -= 1e-5;
            EXPECT_NEAR(measured.slopes[i / 3][i % 3],
                        internal.difference(Measured(internal, ahead).value, Measured(internal, behind).value) / 2e-5,
                        1e-7);
        }
    }
}

// Seen from the second atom to the third, the first bond turns clockwise onto the last.
TEST(Internal, ATorsionHasIupacsSign) {
    EXPECT_NEAR(Measured({Kind::torsion, {0, 1, 2, 3}}, Positions{{1, 0, 0}, {}, {0, 0, 1}, {0, 1, 1}}).value, pi / 2,
                1e-15);
}

TEST(Hessian, EachUpdateMeetsItsStep) {
    const Numbers step = as_numbers(shaken(Positions(3), 1, 1)), noise = as_numbers(shaken(Positions(3), 0.2, 2));
    InternalHessian minimum{Numbers(1.0, 9)}, saddle = minimum;
    minimum.update_for_minimum(step, 2.0 * step + noise);
    saddle.update_for_saddle(step, noise - step);
    EXPECT_LT(norm(minimum.times(step) - 2.0 * step - noise), 1e-14);
    EXPECT_LT(norm(saddle.times(step) + step - noise), 1e-14);
}

TEST(Optimiser, RelaxesShakenChains) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        const SearchResult result =
            search(molecule_of(6, shaken(chain(seed == 0 ? 60 : 8), 0.3, seed)), force_field(1.9));
        EXPECT_EQ(result.end, SearchResult::End::converged);
        EXPECT_LT(result.last.energy, 1e-6);
        EXPECT_LT(result.gradients, 30);
    }
}

TEST(Optimiser, StraightensAnglesAndBendsStraightOnes) {
    const SearchResult straight = search(molecule_of(6, shaken(chain(5), 0.1, 1)), force_field(pi));
    EXPECT_EQ(straight.end, SearchResult::End::converged);
    EXPECT_LT(straight.last.energy, 1e-6);
    const SearchResult bent = search(molecule_of(6, {{-2.9, 0, 0}, {0, 0.02, 0}, {2.9, 0, 0}}), force_field(1.9));
    EXPECT_EQ(bent.end, SearchResult::End::converged);
    EXPECT_LT(bent.last.energy, 1e-6);
}

// Northby, J. Chem. Phys. 87, 6166 (1987): the octahedron has -12.712 times the depth.
TEST(Optimiser, GathersLooseAtoms) {
    const Positions octahedron{{5.5, 0, 0}, {-5.5, 0, 0}, {0, 5.5, 0}, {0, -5.5, 0}, {0, 0, 5.5}, {0, 0, -5.5}};
    for (unsigned seed = 0; seed < 4; ++seed) {
        const SearchResult result = search(molecule_of(18, shaken(octahedron, 0.6, seed)), lennard_jones);
        EXPECT_EQ(result.end, SearchResult::End::converged);
        EXPECT_NEAR(result.last.energy, -12.712 * 2e-3, 2e-6);
    }
}

TEST(Optimiser, HoldsFrozenAtomsAndCoordinates) {
    const Molecule molecule = molecule_of(6, shaken(chain(8), 0.2, 3));
    for (const std::string frozen : {"", "atoms 1;", "atoms 1,2;", "atoms 1-3;"}) {
        const Constraints constraints =
            parse_constraints(frozen + "bond 7 8 2.0; Angle 5 6 7 90; dihedral 3 4 5 6 -75", molecule.positions());
        const SearchResult result = search(molecule, force_field(1.9), {.constraints = constraints});
        EXPECT_EQ(result.end, SearchResult::End::converged) << frozen;
        for (const int atom : constraints.atoms)
            EXPECT_EQ(norm(result.last.positions[atom] - molecule.atoms[atom].position), 0);
        for (const Fixed& fixed : constraints.internals)
            EXPECT_NEAR(Measured(fixed.internal, result.last.positions).value, fixed.value, 1e-5);
        const double strain = 0.15 * std::pow(2 / angstrom_per_bohr - 2.9, 2) + 0.1 * std::pow(pi / 2 - 1.9, 2) +
                              2e-3 * (1 + std::cos(3 * 75 * radians_per_degree));
        if (constraints.atoms.size() <= 1) {
            EXPECT_NEAR(result.last.energy, strain, 2e-6);
        }
    }
}

TEST(Optimiser, ClimbsToATorsionsBarrierEvenFromItsMinimum) {
    const Surface surface = force_field(1.9);
    for (const std::string start : {"135", "175"}) {
        const Molecule trans = molecule_of(6, chain(4));
        const Molecule molecule =
            trans.at(meeting(parse_constraints("dihedral 1 2 3 4 " + start, trans.positions()), trans));
        SecondDerivatives differences(molecule.positions());
        for (int i = 0; i < std::ssize(differences.done); ++i)
            differences.record(i, components(surface(displaced(differences.centre, i)).value().gradient), {});
        const Curvature curvature{surface(molecule.positions()).value(), differences.hessian()};
        const SearchResult result = search(molecule, surface, {.saddle = true, .curvature = &curvature});
        EXPECT_EQ(result.end, SearchResult::End::converged);
        const Constraints none;
        EXPECT_TRUE(
            StationaryPoint(molecule, result.last, none, &result.hessian.value()).probe_first_order_saddle(surface));
        EXPECT_NEAR(result.last.energy, 4e-3, 1e-6);
    }
}

// A flat chain keeps its plane. All trans is a minimum, and a cis torsion is the top of a barrier of 4e-3 hartree.
TEST(StationaryPoint, ProbesFindTheSaddlePointsThatSymmetryProtects) {
    const Surface surface = force_field(1.9);
    const Constraints none;
    for (const auto& [atoms, large_from] : {std::pair(4, 300), {7, 300}, {12, 300}, {4, 0}, {12, 0}, {60, 0}}) {
        for (const bool cis : {false, true}) {
            Positions flat = chain(atoms);
            if (cis) flat[0] = flat[1] + Vec3{-0.8, 2.8, 0};
            const Molecule molecule = molecule_of(6, flat);
            const Sample end =
                search(molecule, surface, {.thresholds = {{1.5e-5, 1e-5}}, .large_from = large_from}).last;
            ASSERT_NEAR(end.energy, cis ? 4e-3 : 0, 1e-6);
            const StationaryPoint point(molecule, end, none, nullptr, large_from);
            const std::optional<Numbers> down =
                point.probe_across_symmetry(near_symmetry(molecule, end.positions), surface);
            ASSERT_EQ(down.has_value(), cis) << atoms;
            if (!down) continue;
            EXPECT_LT(search(molecule.at(point.descend(*down, surface).value().positions), surface).last.energy, 1e-6);
        }
    }
}

TEST(StationaryPoint, TakesNoGradientWithoutSymmetry) {
    const Molecule molecule = molecule_of(6, shaken(chain(6), 0.8, 2));
    const Constraints none;
    const StationaryPoint point(molecule, force_field(1.9)(molecule.positions()).value(), none, nullptr);
    EXPECT_FALSE(point.probe_across_symmetry(near_symmetry(molecule, molecule.positions()),
                                             [](const Positions&) -> std::optional<Sample> {
                                                 ADD_FAILURE();
                                                 return std::nullopt;
                                             }));
}

TEST(Optimiser, SaysWhyItStopsAndKeepsItsBest) {
    const Molecule molecule = molecule_of(6, shaken(chain(6), 0.3, 1));
    const SearchResult cut = search(molecule, force_field(1.9), {.most_gradients = 2});
    EXPECT_EQ(cut.end, SearchResult::End::out_of_steps);
    EXPECT_EQ(cut.gradients, 2);
    int calls = 0;
    const SearchResult failed =
        search(molecule, [&](const Positions& at) { return ++calls > 2 ? std::nullopt : force_field(1.9)(at); });
    EXPECT_EQ(failed.end, SearchResult::End::no_energy);
    EXPECT_EQ(failed.last.energy, cut.last.energy);
}

TEST(Optimiser, GoesOnPastAPointWithoutAnEnergy) {
    int calls = 0;
    const SearchResult result = search(molecule_of(6, shaken(chain(6), 0.3, 1)), [&](const Positions& at) {
        return ++calls == 3 ? std::nullopt : force_field(1.9)(at);
    });
    EXPECT_EQ(result.end, SearchResult::End::converged);
    EXPECT_LT(result.last.energy, 1e-6);
}

TEST(Constraints, AreRefusedWithTheirCause) {
    const Molecule molecule = molecule_of(6, {{0, 0, 0}, {2.8, 0, 0}, {5.6, 0, 0}, {6, 2.8, 0}});
    const std::pair<const char*, const char*> cases[] = {{";", "names nothing"},
                                                         {"torsion 1 2 3 4", "must start with"},
                                                         {"bond 1", "missing"},
                                                         {"bond 1 5", "from 1 to 4"},
                                                         {"bond 0 1", "from 1 to 4"},
                                                         {"bond 2 2", "twice"},
                                                         {"bond 1 2 long", "not a number"},
                                                         {"bond 1 2 1.5 2", "too many"},
                                                         {"angle 1 2 3", "on a line"},
                                                         {"angle 2 3 4 180", "from 2 to 178"},
                                                         {"atoms 3-2", "backwards"},
                                                         {"bond 1 2; bond 2 1", "twice"},
                                                         {"atoms 1-2; bond 1 2 2", "all its atoms are frozen"},
                                                         {"bond 2 3 1; bond 3 4 1; bond 2 4 3", "contradict"}};
    for (const auto& [text, cause] : cases) {
        const auto apply = [&, typed = text] {
            const Constraints constraints = parse_constraints(typed, molecule.positions());
            check_consistent(constraints, molecule.positions());
            return meeting(constraints, molecule);
        };
        EXPECT_TRUE(refuses(apply, cause)) << text;
    }
}

}  // namespace
}  // namespace hayate
