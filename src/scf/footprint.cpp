#include "scf/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "backend/slab.hpp"

namespace hayate {
namespace {

/// The elements in a row of a packed matrix, on average. A diffuse basis in a dense cluster has more.
constexpr double packed_row = 2000;

}  // namespace

std::optional<double> dense_footprint(ScfSize size, int sharers, int depth, const Eigensolver& solver) {
    const auto [functions, spins, exchange_functions, sparse, exchange_share, regions, stand_ins] = size;
    const std::optional<std::size_t> work = solver.work_bytes(functions);
    if (!work) return std::nullopt;
    const bool shared = sharers > 1;
    const double column = double(sizeof(double)) * functions;
    const double whole = column * functions, slab = column * ColumnSlab::of(functions, 0, sharers).count;
    const double packed = column * std::min((functions + 1) / 2.0, exchange_functions > 0 ? functions : packed_row);

    // Rotating holds X, the eigenvectors, two more square matrices and the narrow ones, or three slabs on their way.
    const double rotating = (shared ? 8 : 6) * slab;
    // Diagonalising holds X and the matrix. One rank may have to gather that, and then solves without its slab.
    const double gathered = shared && !solver.distributed() ? whole : 0;
    const double diagonalising = 2 * slab + gathered + std::max(double(*work), gathered > 0 ? 3 * slab : 0);
    // An entry is made before the oldest goes, and the guess has a value too.
    const double history = (depth + 1) * slab / 2 + (depth + 2) * packed / sharers;
    // Meanwhile another spin keeps its eigenvectors and two narrow matrices, and both keep their best orbitals.
    const double waiting = (spins - 1) * 3 * slab;
    return std::max(rotating, diagonalising) + waiting + spins * (history + 4 * packed) + packed;
}

// The blocks in a row are those of liquid water in def2-SVP, which has more than a protein in 6-31G. Ranks that
// share them need half as much again for the halos of a product.
double sparse_footprint(ScfSize size, int sharers, int depth) {
    constexpr double factor_row = 130e3, work_row = 240e3, kept_row = 50e3, error_row = 8e3;  // bytes
    const double packed =
        sizeof(double) * (size.exchange_functions > 0 ? size.exchange_share * size.functions / 2 : 1400);
    const double sparse = factor_row + work_row + (size.spins - 1) * kept_row + size.spins * error_row;
    return size.functions * (sparse * std::min(1.0, 1.5 / sharers) +
                             size.spins * (depth * packed / sharers + 4 * packed / size.regions));
}

// A stand-in has a density and a matrix, and its term an anchor, as VV10 may. A build has the jump and one term's
// matrix, and the SCF the anchored Fock matrix.
int anchored_matrices(ScfSize size) { return size.stand_ins > 0 ? size.spins * (3 * size.stand_ins + 4) : 0; }

// For each spin, the density and K over the Cartesian functions, whose rows all have the length of the longest, in
// whole clusters. Packed, both again and their changes, and the other terms' dozen, which now keep the same blocks.
// Regions divide all packed ones. A rank's columns are then its kets' functions, and its rows those within their range.
// Each spin's density and K also have a halo, and two more halos are in transit.
double exchange_footprint(ScfSize size, bool purified) {
    if (size.exchange_functions == 0) return 0;
    const double share = purified ? size.exchange_share : 1;
    const double regions = purified ? size.regions : 1;
    // The share of the functions in a region that is widened by so many ranges, if both are balls.
    const auto within = [&](double ranges) {
        return std::min(1.0, std::pow(std::cbrt(1 / regions) + ranges * std::cbrt(share), 3));
    };
    constexpr double half_of_a_pair = 0.3;
    const double columns = within(half_of_a_pair), rows = within(half_of_a_pair + 1);
    const double cartesian = rows * std::min(columns, 4 * share) * size.exchange_functions * size.exchange_functions;
    const double packed = share * size.functions * (size.functions + 1.0) / 2;
    const double halo = regions > 1 ? columns * (2 - columns) * packed : 0;
    return sizeof(double) *
           (size.spins * 2 * cartesian + (4 * size.spins + 12 + anchored_matrices(size)) * packed / regions +
            (2 * size.spins + 2) * halo);
}

}  // namespace hayate
