// A state's densities and potentials on a rank's share of a grid, made anew in double precision, batch by batch.
#pragma once

#include "xc/functional_on_grid.hpp"

namespace hayate {

struct GroundFields {
    const GridBatch& batch;
    std::span<const int> blocks;  ///< the batch's, in the grid's plan
    const KeptFields& fields;
    const Buffer<double>& energy_density;
};

/// A visit may take so many more numbers for each point.
void for_each_ground_field(const Grid& grid, const Functional& functional, std::span<const DensityMatrix> densities,
                           int numbers_per_point, const std::function<void(const GroundFields&)>& visit);

}  // namespace hayate
