#include "integrals/exchange/exchange_plan.hpp"

#include <algorithm>
#include <parallel/algorithm>

#include "core/bisection.hpp"
#include "core/parallel_for.hpp"
#include "integrals/exchange/ket_tiles.hpp"
#include "integrals/primitives.hpp"
#include "integrals/segments.hpp"

namespace hayate {
namespace {

/// Another atom, and the rank that owns the pair with it.
struct Partner {
    int atom, owner;
};
using Partners = std::vector<std::vector<Partner>>;

Partners partners_in_either_order(int atoms, const PairsByRank& pairs) {
    Partners partners(atoms);
    for (int owner = 0; owner < std::ssize(pairs); ++owner) {
        for (const auto [atom, partner] : pairs[owner]) {
            partners[atom].push_back({partner, owner});
            if (partner != atom) partners[partner].push_back({atom, owner});
        }
    }
    return partners;
}

void append_in_clusters(std::span<const CartesianShell> some, std::vector<CartesianShell>& shells) {
    std::vector<Vec3> centres;
    for (const CartesianShell& shell : some) centres.push_back(shell.centre);
    for (const int shell : in_compact_groups(centres, cluster_size)) shells.push_back(some[shell]);
}

/// Lists the shells of the atoms that have a pair, with those of the rank's own pairs first. It returns the number of
/// their clusters, the last of which the nearest others fill.
int list_shells(const Basis& basis, const Partners& partners, int rank, std::vector<CartesianShell>& shells) {
    const Segments segments(basis);
    std::vector<CartesianShell> of_kets, others;
    for (int atom = 0; atom < basis.atom_count(); ++atom) {
        if (partners[atom].empty()) continue;
        auto& list = std::ranges::count(partners[atom], rank, &Partner::owner) > 0 ? of_kets : others;
        for (int on_atom = 0; const NormalisedShell& shell : segments.on(atom).segments)
            list.push_back({basis.atom(atom).position, shell.l, 0, atom, on_atom++});
    }
    if (of_kets.empty()) return 0;
    append_in_clusters(of_kets, shells);
    std::ranges::stable_sort(
        others, {}, [&](const CartesianShell& shell) { return squared_norm(shell.centre - shells.back().centre); });
    const std::size_t filling = std::min(round_up(shells.size(), cluster_size) - shells.size(), others.size());
    append_in_clusters(std::span(others).first(filling), shells);
    append_in_clusters(std::span(others).subspan(filling), shells);
    for (int first = 0; CartesianShell & shell : shells) {
        shell.first = first;
        first += cartesian_count(shell.l);
    }
    return pieces(int(of_kets.size()), cluster_size);
}

/// Of two pairs of different classes, the lower is the ket, and its owner computes their quartet. Within a class one
/// of the two owners does, and they alternate from class to class.
int first_turn(int rank, int owner, PairClass kind) {
    if (owner == rank) return FirstTurn::own;
    return ((rank + owner + kind.number()) % 2 == 0) == (rank < owner) ? FirstTurn::last : FirstTurn::before_its_class;
}

/// Of each of the first `count` clusters.
NumberLists neighbours_of_clusters(const ExchangePlan& plan, int count, const AtomPartners& kept) {
    const int atoms = int(kept.size());
    NumberLists atoms_in(plan.clusters());
    for (int shell = 0; shell < std::ssize(plan.shells); ++shell) {
        std::vector<int>& own = atoms_in[cluster_of(shell)];
        if (own.empty() || own.back() != plan.shells[shell].atom) own.push_back(plan.shells[shell].atom);
    }
    // An atom lists only its partners up to itself.
    NumberLists neighbours = unions(unions(atoms_in, kept, atoms), transposed(atoms_in, atoms), plan.clusters());
    const NumberLists mirrored = transposed(neighbours, plan.clusters());
    neighbours.resize(count);
    for (int cluster = 0; cluster < count; ++cluster) {
        const std::vector<int> lower = std::exchange(neighbours[cluster], {});
        std::ranges::set_union(lower, mirrored[cluster], std::back_inserter(neighbours[cluster]));
    }
    return neighbours;
}

/// Bras whose `first_quad` counts from the start of their own quads.
struct SomeBras {
    std::vector<Bra> bras;
    std::vector<Quad<double>> quads;
};

/// Appends the pair of two shells, the first of which has no lower l, if it is significant.
void add_bra(std::span<const CartesianShell> shells, std::span<const NormalisedShell* const> radial, int a, int b,
             int turn, SomeBras& some) {
    const NormalisedShell &first = *radial[a], &second = *radial[b];
    const Vec3 ab = shells[a].centre - shells[b].centre;
    const double r2 = squared_norm(ab), distance = std::sqrt(r2);
    const double factor = monomial_factor(first.l) * monomial_factor(second.l);
    const auto start = Index(some.quads.size());
    some.quads.push_back({ab.x, ab.y, ab.z, 0});
    double sum = 0;
    for (const auto& [alpha, of_alpha] : first.terms) {
        for (const auto& [beta, of_beta] : second.terms) {
            if (a == b && alpha < beta) continue;  // the product in the other order stands for both
            const double inverse_p = 1 / (alpha + beta), exponent = alpha * beta * inverse_p * r2;
            if (exponent > hopeless_exponent) continue;
            const GaussianProduct product(alpha, beta, distance, first.l + second.l);
            const double charge = (a == b && alpha > beta ? 2 : 1) * factor * of_alpha * of_beta * product.charge;
            const double bound = std::abs(charge) * product.bound_per_charge * std::pow(product.reach_from_a, first.l) *
                                 std::pow(product.reach_from_b, second.l);
            if (bound < pair_cut) continue;
            some.quads.push_back({beta * inverse_p, inverse_p, a == b ? charge / 2 : charge, bound});
            sum += bound;
        }
    }
    const auto products = std::span(some.quads).subspan(start + 1);
    if (products.empty()) return some.quads.pop_back();
    std::ranges::sort(products, std::greater{}, [](const Quad<double>& quad) { return quad.at[ProductField::bound]; });
    some.bras.push_back({a, b, float(sum), turn, start, int(products.size()), 0});
}

/// For each shell, and each l up to its own, the bras with it as first shell and a second of that l.
std::vector<std::array<SomeBras, max_shell_l + 1>> find_bras(const Basis& basis, std::span<const CartesianShell> shells,
                                                             const Partners& partners, int rank) {
    const Segments segments(basis);
    std::vector<const NormalisedShell*> radial;
    std::vector<std::vector<int>> shells_on(basis.atom_count());
    for (const CartesianShell& shell : shells) {
        shells_on[shell.atom].push_back(int(radial.size()));
        radial.push_back(&segments.on(shell.atom).segments[shell.on_atom]);
    }
    std::vector<std::array<SomeBras, max_shell_l + 1>> found(shells.size());
    parallel_for(basis.atom_count(), [&](int atom) {
        for (const int a : shells_on[atom]) {
            for (const auto [other, owner] : partners[atom]) {
                for (const int b : shells_on[other]) {
                    const int l = shells[b].l;
                    if (std::pair(l, b) > std::pair(shells[a].l, a)) continue;
                    const int turn = first_turn(rank, owner, {shells[a].l, l});
                    const bool meets_nothing = turn == FirstTurn::before_its_class && shells[a].l == 0;
                    if (!meets_nothing) add_bra(shells, radial, a, b, turn, found[a][l]);
                }
            }
        }
    });
    return found;
}

// Most tiles meet only the strong bras of a far cluster. But each band makes a walk take up the first shells anew, and
// that pays only in a large molecule.
void sort_into_bands(std::span<Bra> bras, std::size_t shells) {
    constexpr std::size_t many_shells = 1024;
    if (shells < many_shells) return;
    const auto key = [](const Bra& bra) {
        return std::pair(cluster_of(bra.a), int(bra.bound < 1e-3F) + int(bra.bound < 1e-6F) + int(bra.bound < 1e-9F));
    };
    __gnu_parallel::stable_sort(bras.begin(), bras.end(), [&](const Bra& x, const Bra& y) { return key(x) < key(y); });
}

/// Has each number once in a list, with its largest bound. collect(i, touches) appends those of list i.
template <class Collect>
TouchTable touch_table(int lists, const Collect& collect) {
    std::vector<std::vector<Touch>> all(lists);
    parallel_for(lists, [&](int i) {
        std::vector<Touch> touches;
        collect(i, touches);
        std::ranges::sort(touches, {}, [](Touch touch) { return std::pair(touch.number, -touch.bound); });
        all[i].assign(touches.begin(), std::ranges::unique(touches, {}, &Touch::number).begin());
    });
    TouchTable table;
    for (const std::vector<Touch>& list : all) {
        table.touches.insert(table.touches.end(), list.begin(), list.end());
        table.first.push_back(int(table.touches.size()));
    }
    return table;
}

void list_touches(ExchangePlan& plan) {
    plan.shells_of_tiles = touch_table(int(plan.tiles.size()), [&](int tile, std::vector<Touch>& touches) {
        for (const Ket& ket : std::span(plan.kets).subspan(Index(tile) * tile_size, tile_size))
            touches.insert(touches.end(), {{ket.c, ket.bound}, {ket.d, ket.bound}});
    });
    plan.last_turns.resize(plan.first_chunk.back());
    plan.clusters_of_chunks = touch_table(plan.first_chunk.back(), [&](int chunk, std::vector<Touch>& touches) {
        for (const Bra& bra : plan.bras_of(chunk)) {
            touches.insert(touches.end(), {{cluster_of(bra.a), bra.bound}, {cluster_of(bra.b), bra.bound}});
            plan.last_turns[chunk] = std::max(plan.last_turns[chunk], bra.turn);
        }
    });
}

}  // namespace

ExchangePlan::ExchangePlan(const Basis& basis, const PairsByRank& overlapping, int rank, const AtomPartners& kept) {
    const Partners partners = partners_in_either_order(basis.atom_count(), overlapping);
    const int ket_clusters = list_shells(basis, partners, rank, shells);
    neighbours = neighbours_of_clusters(*this, ket_clusters, kept);
    auto found = find_bras(basis, shells, partners, rank);
    for (int kind = 0; kind < PairClass::count; ++kind) {
        const PairClass l = PairClass::numbered(kind);
        for (std::size_t a = 0; a < shells.size(); ++a) {
            if (shells[a].l != l.a) continue;
            const SomeBras some = std::move(found[a][l.b]);
            for (Bra bra : some.bras) {
                bra.first_quad += Index(bra_quads.size());
                bra.first_of_b = shells[bra.b].first;
                bras.push_back(bra);
            }
            bra_quads.insert(bra_quads.end(), some.quads.begin(), some.quads.end());
        }
        first_bra[kind + 1] = int(bras.size());
        first_chunk[kind + 1] = first_chunk[kind] + pieces(first_bra[kind + 1] - first_bra[kind], chunk_size);
        sort_into_bands(std::span(bras).subspan(first_bra[kind]), shells.size());
    }
    make_ket_tiles(*this);
    list_touches(*this);
}

std::span<const Bra> ExchangePlan::bras_of(int chunk) const {
    const auto kind = std::ranges::upper_bound(first_chunk, chunk) - first_chunk.begin() - 1;
    const int first = first_bra[kind] + (chunk - first_chunk[kind]) * chunk_size;
    return std::span(bras).subspan(first, std::min(chunk_size, first_bra[kind + 1] - first));
}

}  // namespace hayate
