// What the spatial index finds, against sums over all atoms.
#include <numeric>

#include "backends.hpp"
#include "grid/live_shells.hpp"
#include "grid/partition.hpp"
#include "grid/steps.hpp"
#include "molecules.hpp"

namespace hayate::support {
namespace {

/// Atoms on a lattice of 4 bohr, each moved by up to `disorder` along each axis.
std::vector<Atom> lattice(std::array<int, 3> size, Vec3 corner, double disorder) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> shift(-disorder, disorder);
    std::vector<Atom> atoms;
    for (int i = 0; i < size[0] * size[1] * size[2]; ++i) {
        const int x = i % size[0], y = i / size[0] % size[1], z = i / size[0] / size[1];
        const Vec3 place{4.0 * x + shift(random), 4.0 * y + shift(random), 4.0 * z + shift(random)};
        atoms.push_back({i % 3 == 0 ? 8 : 1, corner + place});
    }
    return atoms;
}

std::vector<Atom> joined(std::vector<Atom> atoms, const std::vector<Atom>& more) {
    atoms.insert(atoms.end(), more.begin(), more.end());
    return atoms;
}

std::vector<Vec3> points_near(std::span<const Atom> atoms, int count, double furthest) {
    std::mt19937 random(2);
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::vector<Vec3> points;
    for (int i = 0; i < count; ++i) {
        const Vec3 direction{uniform(random), uniform(random), uniform(random)};
        const double r = furthest * (i + 1) * (i + 1) / count / count;
        points.push_back(atoms[random() % atoms.size()].position + (r / norm(direction)) * direction);
    }
    return points;
}

TEST(AtomCells, FindEachAtomWithinARadiusOnce) {
    // The second lattice has atoms on the cells' faces.
    const auto atoms = joined(lattice({12, 12, 12}, {-20, -30, -10}, 1.2), lattice({9, 9, 9}, {1e6, -8e5, 0}, 0));
    const AtomCells cells(atoms);
    std::size_t total = 0;
    for (const Vec3 centre : points_near(atoms, 60, 30)) {
        for (const double radius : {0.0, 3.0, 8.0, 21.0, 100.0, double(INFINITY)}) {
            std::vector<int> found, exact;
            cells.view().for_each_within(centre, radius, [&](int atom, Vec3 position) {
                found.push_back(atom);
                ASSERT_EQ(squared_norm(position - atoms[atom].position), 0);
            });
            for (int atom = 0; atom < int(atoms.size()); ++atom) {
                if (norm(atoms[atom].position - centre) <= radius) exact.push_back(atom);
            }
            std::ranges::sort(found);
            ASSERT_EQ(found, exact) << radius;
            if (radius < 30) total += found.size();
        }
    }
    EXPECT_GT(total, 1000);
}

/// Laqua's formula as it is printed, for a cap of 7 bohr.
double capped(double distance) {
    if (distance > 20) return 7;  // to over a thousand digits
    double series = 0;
    for (int m = 1; m <= 12; ++m) series += std::pow(distance / 7, m) / m;
    return 7 * (1 - std::exp(-series));
}

/// Stratmann's.
std::vector<double> exact_shares(std::span<const Atom> atoms, Vec3 point) {
    std::vector<double> r, cells(atoms.size(), 1.0);
    for (const Atom& atom : atoms) r.push_back(norm(point - atom.position));
    for (std::size_t a = 0; a < atoms.size(); ++a) {
        for (std::size_t b = 0; b < atoms.size() && cells[a] != 0; ++b) {
            if (a == b) continue;
            const double mu = (r[a] - r[b]) / capped(norm(atoms[a].position - atoms[b].position));
            const double x = std::clamp(mu / 0.64, -1.0, 1.0);
            cells[a] *= (1 - (35 * x - 35 * std::pow(x, 3) + 21 * std::pow(x, 5) - 5 * std::pow(x, 7)) / 16) / 2;
        }
    }
    const double total = std::accumulate(cells.begin(), cells.end(), 0.0);
    for (double& cell : cells) cell /= total;
    return cells;
}

class Shares : public OnEachBackend {
protected:
    /// Gives every atom the same points, and numbers them from beyond 32 bits.
    void check(const std::vector<Atom>& atoms, const std::vector<Vec3>& points) {
        constexpr Index first_point = Index(3) << 31;
        std::vector<AtomPoints> sites;
        std::vector<Vec3> offsets;
        for (const Atom& atom : atoms) {
            sites.push_back({int(sites.size()), int(offsets.size()), first_point + Index(offsets.size())});
            for (const Vec3 point : points) offsets.push_back(point - atom.position);
        }
        const Partition partition(backend(), atoms);
        const Buffer device_sites(backend(), sites);
        const Buffer device_offsets(backend(), offsets);
        Buffer<double> result(backend(), offsets.size());
        backend().for_each(Index(offsets.size()),
                           step::PartitionWeights{partition.view(), device_sites.data(), int(atoms.size()),
                                                  device_offsets.data(), first_point, result.data()});
        const std::vector<double> all = result.download();
        int most_owners = 0;
        for (std::size_t p = 0; p < points.size(); ++p) {
            std::vector<double> shares;
            for (std::size_t atom = 0; atom < atoms.size(); ++atom) shares.push_back(all[atom * points.size() + p]);
            // Shares under 1e-11 are dropped.
            EXPECT_LT(largest_difference(shares, exact_shares(atoms, points[p])), 2e-11) << p;
            EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-10) << p;
            most_owners = std::max(most_owners, int(std::ranges::count_if(shares, [](double s) { return s > 1e-6; })));
        }
        EXPECT_GT(most_owners, 3);
    }
};
HAYATE_ON_EACH_BACKEND(Shares);

TEST_P(Shares, OfOneAtomNeedNoListsFarFromIt) {
    const std::vector<Atom> atoms = lattice({30, 2, 2}, {}, 1.2);
    const std::vector<Vec3> offsets{{2, 0.3, 0}, {1, -6, -1}, {-1, -3, -5}, {1.5, 1.5, 1}};
    const std::vector<AtomPoints> sites{{0, 0, 0}};
    const std::size_t room = backend().available();
    const Partition partition(backend(), atoms, std::vector{0}, offsets);
    Buffer<double> shares(backend(), offsets.size());
    backend().for_each(std::ssize(offsets),
                       step::PartitionWeights{partition.view(), Buffer(backend(), sites).data(), 1,
                                              Buffer(backend(), offsets).data(), 0, shares.data()});
    const std::vector<double> found = shares.download();
    for (std::size_t p = 0; p < offsets.size(); ++p)
        EXPECT_NEAR(found[p], exact_shares(atoms, atoms[0].position + offsets[p])[0], 2e-11) << p;
    EXPECT_GT(std::ranges::count_if(found, [](double share) { return share > 1e-3 && share < 0.999; }), 1);
    const std::size_t left = backend().available();
    const Partition whole(backend(), atoms);
    EXPECT_LT(2 * (room - left), left - backend().available());
}

TEST_P(Shares, MatchTheFormulaInAndAroundALargeCluster) {
    const std::vector<Atom> atoms = lattice({14, 14, 7}, {-20, -30, -10}, 1.2);
    check(atoms, points_near(atoms, 150, 30));
}

TEST_P(Shares, MatchTheFormulaBetweenDistantFragments) {
    for (const double apart : {14.75, 40.0, 300.0}) {
        const auto atoms = joined(lattice({3, 2, 2}, {}, 0), lattice({3, 2, 2}, {apart, 0, 0}, 0));
        std::vector<Vec3> points = points_near(atoms, 100, 25);
        for (int i = -10; i <= 10; ++i) points.push_back({4 + apart / 2 + 0.4 * i, 1.0 + i, 0.5});
        check(atoms, points);
    }
}

// At the middle every cell function is a product of 59 halves.
TEST_P(Shares, SumToOneInsideACage) {
    std::vector<Atom> atoms;
    for (int i = 0; i < 60; ++i) {
        const double z = (i - 29.5) / 30, ring = std::sqrt(1 - z * z);
        atoms.push_back({6, 6.7 * Vec3{ring * std::cos(2.4 * i), ring * std::sin(2.4 * i), z}});
    }
    check(atoms, {{0, 0, 0}, {0.1, 0.2, 0}, {0, 1, 1}});
}

// A screen of one atom has no other to miss.
TEST(ShellScreen, ListsWhatEachAtomAloneWouldWithTheFurthestFirst) {
    const Molecule molecule{lattice({40, 8, 8}, {}, 1.2)};
    const BasisSet set = basis_for(molecule, "def2-svp");
    const Basis basis(molecule, set);
    constexpr double cut = 2e-7, volume = 3;
    const ShellScreen screen(basis, cut);
    const ShellScreen oxygen(Basis({{{8, {}}}}, set), cut), hydrogen(Basis({{{1, {}}}}, set), cut);
    const std::vector<Vec3> offsets = points_near(std::vector<Atom>{{}}, block_points, 3);

    for (const Vec3 origin : points_near(molecule.atoms, 12, 12)) {
        std::vector<std::pair<double, std::vector<int>>> of_atom;
        int functions = 0, first_shell = 0;
        for (int atom = 0; atom < basis.atom_count(); ++atom) {
            const int element = basis.atom(atom).element;
            const Vec3 position = basis.atom(atom).position;
            auto& [distance, shells] = of_atom.emplace_back(INFINITY, std::vector<int>{});
            functions += (element == 8 ? oxygen : hydrogen).find_live(origin - position, offsets, volume, shells);
            for (int& shell : shells) shell += first_shell;
            for (const Vec3 offset : offsets) distance = std::min(distance, norm(origin + offset - position));
            first_shell += int(basis.on(atom).shells.size());
        }
        std::ranges::sort(of_atom, std::greater{});
        std::vector<int> found, exact;
        for (const auto& [distance, shells] : of_atom) exact.insert(exact.end(), shells.begin(), shells.end());
        EXPECT_EQ(screen.find_live(origin, offsets, volume, found), functions);
        EXPECT_EQ(found, exact);
        EXPECT_GT(functions, 0);

        // No shell is dead where its largest square, at the nearest point, could pass the cut.
        first_shell = 0;
        for (int atom = 0; atom < basis.atom_count(); ++atom) {
            double r = INFINITY;
            for (const Vec3 offset : offsets) r = std::min(r, norm(origin + offset - basis.atom(atom).position));
            for (const NormalisedShell& shell : basis.on(atom).shells) {
                const double square = std::pow(shell.radial(r), 2) * (2 * shell.l + 1) / (4 * pi);
                EXPECT_TRUE(square * volume < 1.001 * cut * cut || std::ranges::count(found, first_shell) == 1);
                ++first_shell;
            }
        }
    }
}

}  // namespace
}  // namespace hayate::support
