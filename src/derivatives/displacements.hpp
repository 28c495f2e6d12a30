// The derivatives by the positions of some atoms, while the terms add to them.
#pragma once

#include "backend/slope_table.hpp"
#include "linalg/packed_matrix.hpp"

namespace hayate {

/// All is at fixed densities, and goes by the atom in the list and then by axis.
struct Displacements {
    Displacements(const PackedLayout& layout, std::span<const int> of, int spins)
        : atoms(of.begin(), of.end()), focks{spins}, rows(3 * of.size(), std::vector<Vec3>(layout.atoms())) {
        for (int i = 0; i < size(); ++i) overlaps.push_back(OperatorMatrix::zeros(layout));
        for (int i = 0; i < size() * spins; ++i) focks.matrices.push_back(OperatorMatrix::zeros(layout));
    }

    [[nodiscard]] int size() const { return 3 * int(atoms.size()); }
    /// Among those of all atoms.
    [[nodiscard]] int coordinate(int i) const { return 3 * atoms[i / 3] + i % 3; }

    [[nodiscard]] SlopeTable table_of(std::vector<OperatorMatrix>& matrices) const {
        const PackedLayout& layout = matrices.front().layout();
        return {layout.backend(), places_in(atoms, layout.atoms()), matrices, int(matrices.size()) / size()};
    }

    std::vector<int> atoms;
    std::vector<OperatorMatrix> overlaps;
    OperatorBatch focks;
    std::vector<std::vector<Vec3>> rows;  ///< of the Hessian
};

}  // namespace hayate
