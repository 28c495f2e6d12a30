#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "chem/point_sums.hpp"
#include "xc/dispersion/d2.hpp"

namespace hayate {
namespace {

/// About as dense as a liquid, in no order. With a width of 0 they lie on a line.
std::vector<Vec3> scattered_rod(int points, double width) {
    std::mt19937 random(points);
    std::uniform_real_distribution<double> uniform(0, 1);
    const double spacing = width > 0 ? 70 / width / width : 2;
    std::vector<Vec3> positions;
    for (int i = 0; i < points; ++i)
        positions.push_back(
            {width * uniform(random), 900 + spacing * (i + uniform(random) / 2), width * uniform(random)});
    std::ranges::shuffle(positions, random);
    return positions;
}

double sources_of_a_point(const PointTree& tree) {
    double sum = 0;
    for (int i = 0; i < tree.size(); ++i) tree.for_each_run(i, [&](int first, int end) { sum += end - first; });
    return sum / tree.size();
}

TEST(PointTree, APointsSourcesGrowWithTheLogarithm) {
    const auto sources = [](int points) { return sources_of_a_point(PointTree(scattered_rod(points, 10), 5)); };
    EXPECT_EQ(sources(200), 199);
    const double few = sources(8000), more = sources(16000), most = sources(32000);
    EXPECT_LT(most, 1.3 * more);
    EXPECT_NEAR((most - more) / (more - few), 1, 0.3);
}

TEST(PointTree, GivesThePotentialsAndSlopesOfAllPairs) {
    for (const double width : {0.0, 60.0}) {
        const std::vector<Vec3> positions = scattered_rod(22000, width);
        ASSERT_LT(sources_of_a_point(PointTree(positions, 13)), 0.9 * double(positions.size()));
        std::vector<double> charges;
        for (std::size_t i = 0; i < positions.size(); ++i) charges.push_back(i % 3 == 0 ? 8 : 1);
        const PointSums sums(positions);
        const std::vector<double> potentials = sums.potentials(charges);
        const std::vector<Vec3> slopes = sums.slopes(charges);
        for (std::size_t i = 0; i < positions.size(); i += 97) {
            long double potential = 0;
            Vec3 slope;
            for (std::size_t j = 0; j < positions.size(); ++j) {
                const Vec3 apart = positions[j] - positions[i];
                if (j == i) continue;
                potential += charges[j] / norm(apart);
                slope += charges[j] / std::pow(norm(apart), 3) * apart;
            }
            EXPECT_NEAR(potentials[i], double(potential), 1e-10);
            EXPECT_LT(norm(slopes[i] - slope), 1e-10);
        }
    }
}

// Pieces of 500 atoms are summed pair by pair, and two of them together give what lies between them.
TEST(PointTree, GivesChaiAndHeadGordonsDispersionOfAllPairs) {
    constexpr int piece = 500, pieces = 12;
    Molecule whole;
    for (const Vec3 position : scattered_rod(piece * pieces, 25))
        whole.atoms.push_back({whole.atoms.size() % 3 == 0 ? 8 : 1, position});
    std::vector<Vec3> gradient(whole.atoms.size()), expected = gradient;
    double energy = 0;
    for (int a = 0; a < pieces; ++a) {
        for (int b = 0; b <= a; ++b) {
            const auto atom_at = [&](int i) { return (i < piece ? a : b - 1) * piece + i; };
            Molecule part;
            for (int i = 0; i < (a == b ? 1 : 2) * piece; ++i) part.atoms.push_back(whole.atoms[atom_at(i)]);
            std::vector<Vec3> slopes(part.atoms.size());
            const double weight = a == b ? 2 - pieces : 1;
            energy += weight * chai_head_gordon_energy(part, slopes);
            for (int i = 0; i < std::ssize(slopes); ++i) expected[atom_at(i)] += weight * slopes[i];
        }
    }
    EXPECT_NEAR(chai_head_gordon_energy(whole, gradient), energy, 1e-11 * piece * pieces);
    for (std::size_t atom = 0; atom < gradient.size(); ++atom) ASSERT_LT(norm(gradient[atom] - expected[atom]), 1e-10);
}

}  // namespace
}  // namespace hayate
