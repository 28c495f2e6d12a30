#include "derivatives/ground_fields.hpp"

#include "grid/density_change.hpp"

namespace hayate {

void for_each_ground_field(const Grid& grid, const Functional& functional, std::span<const DensityMatrix> densities,
                           int numbers_per_point, const std::function<void(const GroundFields&)>& visit) {
    constexpr std::size_t most_bytes = 2'000'000'000;  // more is no faster
    const FieldShape shape{int(densities.size()), functional.needs_tau()};
    std::vector<DensityChange> wholes;
    for (const DensityMatrix& density : densities)
        wholes.push_back(DensityChange::whole(density, Precision::double_only));
    const std::size_t point_bytes =
        sizeof(double) * (numbers_per_point + 2 * shape.values()) + functional_bytes_per_point(shape);
    const std::size_t most_blocks =
        std::max<std::size_t>(1, std::min(most_bytes, grid.backend().available() / 3) / (block_points * point_bytes));
    const std::vector<int> all = grid.blocks_of(grid.first_share());
    for (std::size_t first = 0; first < all.size(); first += most_blocks) {
        const auto blocks = std::span(all).subspan(first, std::min(most_blocks, all.size() - first));
        const GridBatch batch(grid, blocks);
        KeptFields fields(batch, shape);
        for (int spin = 0; spin < shape.spins; ++spin) {
            fields.spins[spin].density.zero();
            fields.spins[spin].potential.zero();
            wholes[spin].add_to(batch, fields.spins[spin].density);
        }
        const Buffer<double> energy_density = apply_functional(functional, batch, fields).energy_density;
        visit({batch, blocks, fields, energy_density});
    }
}

}  // namespace hayate
