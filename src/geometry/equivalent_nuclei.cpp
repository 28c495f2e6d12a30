// Morgan's refinement gives each atom a colour that sums up its surroundings: J. Chem. Doc. 5, 107 (1965).
#include "geometry/equivalent_nuclei.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include "chem/atom_cells.hpp"
#include "chem/elements.hpp"
#include "core/units.hpp"

namespace hayate {
namespace {

using Colour = std::uint64_t;
using Colours = std::vector<Colour>;

/// With the finaliser of Steele, Lea and Flood's SplitMix.
Colour mixed(Colour colour, Colour with) {
    colour = (colour + 0x9e3779b97f4a7c15) * 31 + with;
    colour = (colour ^ (colour >> 30U)) * 0xbf58476d1ce4e5b9;
    colour = (colour ^ (colour >> 27U)) * 0x94d049bb133111eb;
    return colour ^ (colour >> 31U);
}

std::size_t distinct(Colours colours) {
    std::ranges::sort(colours);
    return std::ranges::unique(colours).begin() - colours.begin();
}

/// The bonds, and what stays of the shape when the molecule moves.
class StereoGraph {
public:
    explicit StereoGraph(const Molecule& molecule)
        : atoms_(molecule.atoms), bonded_(atoms_.size()), relations_(atoms_.size()) {
        find_bonds();
        for (int atom = 0; atom < size(); ++atom) {
            relate_opposite_ligands(atom);
            for (const int other : bonded_[atom]) {
                if (other < atom && is_rigid(atom, other)) relate_across(atom, other);
            }
        }
    }

    [[nodiscard]] int size() const { return int(atoms_.size()); }

    /// `hand` is 1, -1 for the mirror image, or 0 to pass over the stereocentres.
    [[nodiscard]] Colours refined(Colours colours, int hand) const {
        for (std::size_t before = 0, now = distinct(colours); now > before;
             before = std::exchange(now, distinct(colours))) {
            Colours next;
            for (int atom = 0; atom < size(); ++atom) {
                Colour sum = 0;
                for (const auto& [kind, other] : relations_[atom]) sum += mixed(colours[other], Colour(kind));
                next.push_back(mixed(mixed(colours[atom], sum), hand * parity(atom, colours)));
            }
            colours = std::move(next);
        }
        return colours;
    }

    /// What all atoms' colours come to when one is marked. Where a ring's two halves are alike, its stereocentres show
    /// only once one half is marked too.
    [[nodiscard]] std::set<Colour> signature(const Colours& plain, int atom) const {
        const Colours with_mark = marked(plain, atom);
        std::vector<Colours> starts{with_mark};
        const Colours alike = refined(with_mark, 0);
        for (int centre = 0; centre < size(); ++centre) {
            for (const int arm : bonded_[centre]) {
                if (is_stereocentre(centre) &&
                    std::ranges::count(bonded_[centre], alike[arm], [&](int a) { return alike[a]; }) == 2 &&
                    is_in_ring(centre, arm, size()))
                    starts.push_back(marked(alike, arm));
            }
        }
        std::set<Colour> sums;
        for (const Colours& start : starts) {
            for (const int hand : {1, -1}) {
                Colour sum = 0;
                for (const Colour colour : refined(start, hand)) sum += mixed(colour, 0);
                sums.insert(sum);
            }
        }
        return sums;
    }

private:
    enum class Relation { bond, cis, trans };

    [[nodiscard]] static Colours marked(Colours colours, int atom) {
        colours[atom] = mixed(colours[atom], 1);
        return colours;
    }

    [[nodiscard]] Vec3 from(int a, int b) const { return atoms_[b].position - atoms_[a].position; }
    [[nodiscard]] double single_bond(int a, int b) const {
        return covalent_radius(atoms_[a].element) + covalent_radius(atoms_[b].element);
    }
    [[nodiscard]] bool is_straight(int a, int apex, int b) const {
        return dot(unit(from(apex, a)), unit(from(apex, b))) < -0.87;
    }

    void relate(Relation kind, int a, int b) {
        relations_[a].emplace_back(kind, b);
        relations_[b].emplace_back(kind, a);
    }

    void find_bonds() {
        constexpr double stretch = 1.2, longest = 12;  // the second in bohr
        const AtomCells cells(atoms_);
        for (int atom = 0; atom < size(); ++atom) {
            cells.view().for_each_within(atoms_[atom].position, longest, [&](int other, Vec3 /*position*/) {
                if (other >= atom || atoms_[atom].ghost || atoms_[other].ghost) return;
                if (norm(from(atom, other)) > stretch * single_bond(atom, other)) return;
                bonded_[atom].push_back(other);
                bonded_[other].push_back(atom);
                relate(Relation::bond, atom, other);
            });
        }
    }

    /// Of at most so many atoms.
    [[nodiscard]] bool is_in_ring(int a, int b, int largest) const {
        std::set<int> seen{a};
        std::vector<int> front{a};
        for (int length = 2; length <= largest && !front.empty(); ++length) {
            for (const int atom : std::exchange(front, {})) {
                for (const int next : bonded_[atom]) {
                    if (next == b && atom != a) return true;
                    if (next != b && seen.insert(next).second) front.push_back(next);
                }
            }
        }
        return false;
    }

    /// Or a thioamide, but no urea, whose two nitrogens share the carbonyl group.
    [[nodiscard]] bool is_amide(int carbon, int nitrogen) const {
        const auto element = [&](int atom) { return atoms_[atom].element; };
        const auto is_oxo = [&](int atom) {
            return (element(atom) == 8 || element(atom) == 16) && bonded_[atom].size() == 1;
        };
        return element(carbon) == 6 && element(nitrogen) == 7 && std::ranges::any_of(bonded_[carbon], is_oxo) &&
               std::ranges::count(bonded_[carbon], 7, element) == 1;
    }

    /// An amide's bond turns too slowly, and so does one between planar atoms that is 0.1 Å under a single bond. A
    /// small ring needs no such rule.
    [[nodiscard]] bool is_rigid(int a, int b) const {
        const bool is_double = norm(from(a, b)) < single_bond(a, b) - 0.1 / angstrom_per_bohr;
        return bonded_[a].size() <= 3 && bonded_[b].size() <= 3 && (is_double || is_amide(a, b) || is_amide(b, a)) &&
               !is_in_ring(a, b, 7);
    }

    void relate_across(int a, int b) {
        for (const int first : bonded_[a]) {
            for (const int second : bonded_[b]) {
                if (first == b || second == a || is_straight(first, a, b) || is_straight(a, b, second)) continue;
                const bool is_cis = dot(cross(from(a, b), from(a, first)), cross(from(a, b), from(b, second))) > 0;
                relate(is_cis ? Relation::cis : Relation::trans, first, second);
            }
        }
    }

    void relate_opposite_ligands(int centre) {
        for (const int a : bonded_[centre]) {
            for (const int b : bonded_[centre]) {
                if (a < b && bonded_[centre].size() > 2 && is_straight(a, centre, b)) relate(Relation::trans, a, b);
            }
        }
    }

    /// Of the first three bonds' directions, or of all four.
    [[nodiscard]] double volume(int centre, std::span<const int> corners) const {
        const auto corner = [&](int i) {
            return unit(from(centre, corners[i])) - (corners.size() == 4 ? unit(from(centre, corners[3])) : Vec3());
        };
        return dot(corner(0), cross(corner(1), corner(2)));
    }

    /// From the third row on, a lone pair holds its place.
    [[nodiscard]] bool is_stereocentre(int atom) const {
        const std::size_t bonds = bonded_[atom].size();
        if (bonds != 4 && (bonds != 3 || atoms_[atom].element <= 10)) return false;
        return std::abs(volume(atom, bonded_[atom])) > (bonds == 4 ? 1 : 0.4);
    }

    /// 1 or -1 for a stereocentre whose neighbours all differ, and else 0.
    [[nodiscard]] int parity(int atom, const Colours& colours) const {
        if (!is_stereocentre(atom)) return 0;
        std::vector<int> corners = bonded_[atom];
        const auto colour = [&](int corner) { return colours[corner]; };
        std::ranges::sort(corners, {}, colour);
        if (std::ranges::adjacent_find(corners, {}, colour) != corners.end()) return 0;
        return volume(atom, corners) > 0 ? 1 : -1;
    }

    std::span<const Atom> atoms_;
    std::vector<std::vector<int>> bonded_;
    std::vector<std::vector<std::pair<Relation, int>>> relations_;
};

}  // namespace

std::vector<int> equivalent_nuclei(const Molecule& molecule) {
    const StereoGraph graph(molecule);
    const std::vector<double> masses = molecule.masses();
    Colours isotopes;
    for (int atom = 0; atom < graph.size(); ++atom) {
        const Atom& own = molecule.atoms[atom];
        isotopes.push_back(own.ghost ? mixed(0, atom) : mixed(own.element, std::lround(masses[atom])));
    }
    const Colours plain = graph.refined(std::move(isotopes), 0);
    std::map<std::set<Colour>, int> first_with;
    std::vector<int> firsts;
    for (int atom = 0; atom < graph.size(); ++atom) {
        const bool is_alone = std::ranges::count(plain, plain[atom]) == 1;
        firsts.push_back(is_alone ? atom : first_with.try_emplace(graph.signature(plain, atom), atom).first->second);
    }
    return firsts;
}

}  // namespace hayate
