// The passage between matrices and fields on the grid, in batches of blocks. Basis values are computed anew for each
// use, with a thread for each point: that costs less than reading their gradients from memory.
#include <algorithm>

#include "gpu/grid_products.cuh"
#include "gpu/launches.cuh"
#include "grid/kernels/basis_gradient.hpp"

namespace hayate::gpu {
namespace {

/// One thread's point.
template <class Real>
struct Point {
    const GridBlock& block;
    Index index;
    Real offset[3];
    Column<Real> tables[2];

    __device__ Point(const GridView& grid, const Batch<Real>& batch)
        : block(grid.blocks[batch.first_block + blockIdx.x]),
          index(Index(batch.first_block + blockIdx.x) * block_points + threadIdx.x),
          tables{{batch.table(blockIdx.x, 0) + threadIdx.x}, {batch.table(blockIdx.x, 1) + threadIdx.x}} {
        const Vec3 at = grid.offset(index);
        for (int axis = 0; axis < 3; ++axis) offset[axis] = Real(at[axis]);
    }

    /// The density's product reads the first table's padding.
    __device__ void clear_padding() const {
        for (int row = block.functions; row % function_padding != 0; ++row) tables[0][row] = 0;
    }
};

template <class Real>
__global__ void __launch_bounds__(block_points)
    values_of_blocks(const __grid_constant__ GridWork<Real> work, Batch<Real> batch) {
    const Point<Real> point(work.grid, batch);
    tabulate_values(work, point.block, point.offset, point.tables[0]);
    point.clear_padding();
}

template <class Real>
__global__ void __launch_bounds__(block_points)
    density_of_blocks(const __grid_constant__ GridWork<Real> work, Batch<Real> batch, double* field) {
    const Point<Real> point(work.grid, batch);
    Real density[4];
    contract_density(work, point.block, point.offset, point.tables[1], density);
    for (int c = 0; c < 4; ++c) field[c * work.grid.points + point.index] += density[c];
}

/// Z goes into the table `Weighted`, and the values into the other. The first is the factor of a product with the
/// density.
template <int Weighted, class Real>
__global__ void __launch_bounds__(block_points)
    potential_of_blocks(const __grid_constant__ GridWork<Real> work, Batch<Real> batch, const double* field) {
    const Point<Real> point(work.grid, batch);
    Real u[4];
    for (int c = 0; c < 4; ++c) u[c] = Real(field[c * work.grid.points + point.index]);
    tabulate_potential(work, point.block, point.offset, u, point.tables[1 - Weighted], point.tables[Weighted]);
    if constexpr (Weighted == 0) point.clear_padding();
}

template <class Real>
__global__ void __launch_bounds__(block_points)
    slopes_of_blocks(const __grid_constant__ GridWork<Real> work, Batch<Real> batch, int axis) {
    const Point<Real> point(work.grid, batch);
    tabulate_slopes(work, point.block, point.offset, axis, point.tables[0]);
    point.clear_padding();
}

template <class Real>
__global__ void __launch_bounds__(block_points)
    tau_of_blocks(const __grid_constant__ GridView grid, Batch<Real> batch, double* field) {
    const Point<Real> point(grid, batch);
    field[tau_component * grid.points + point.index] += contract_tau(point.block, point.tables[0], point.tables[1]);
}

template <class Real>
__global__ void __launch_bounds__(block_points)
    weighted_slopes_of_blocks(const __grid_constant__ GridView grid, Batch<Real> batch, const double* field) {
    const Point<Real> point(grid, batch);
    weigh_slopes(point.block, Real(field[tau_component * grid.points + point.index]), point.tables[0], point.tables[1]);
}

template <class Real>
__global__ void __launch_bounds__(block_points)
    gradient_of_blocks(const __grid_constant__ GridWork<Real> work, Batch<Real> batch, int part, const double* field,
                       GradientSums gradient) {
    const Point<Real> point(work.grid, batch);
    Real weights[4];
    GradientPart::weights(part, [&](int c) { return Real(field[c * work.grid.points + point.index]); }, weights);
    add_moving_functions(work, point.block, point.offset, weights, point.tables[1], gradient, point.index);
}

template <class Real>
void multiply_by_density(const GridWork<Real>& work, Batch<Real> batch, const Real* matrix, cudaStream_t stream) {
    const auto kernel =
        work.packed.shifts.page_of != nullptr ? multiply_density<true, Real> : multiply_density<false, Real>;
    kernel<<<dim3(pieces(batch.rows, product_rows), batch.blocks), density_threads, 0, stream>>>(work.grid, work.packed,
                                                                                                 batch, matrix);
}

/// Calls launch(batch, stream) for batches on several streams, so that one's products run beside another's values.
template <class Real, class Launch>
void for_each_batch(Memory& memory, Streams& streams, std::span<const GridBlock> blocks, Launch&& launch) {
    if (blocks.empty()) return;
    constexpr Index most_lanes = 4, most_blocks = 2048, most_bytes = 1 << 30;
    const auto rows_of = [&](std::size_t block) { return round_up(blocks[block].functions, function_padding); };
    const auto elements_of = [&](std::size_t block) { return Index(2) * rows_of(block) * block_points; };
    const Index fitting = std::min(most_bytes, Index(memory.available() / 2)) / Index(sizeof(Real)) / elements_of(0);
    const Index lanes = std::clamp<Index>(fitting, 1, most_lanes);
    const Index lane_size = elements_of(0) * std::clamp<Index>(fitting / lanes, 1, pieces(Index(blocks.size()), lanes));
    Buffer<Real> scratch(memory, lanes * lane_size);

    streams.fork();
    std::array<cudaStream_t, most_lanes> lane_streams{};
    for (cudaStream_t& stream : lane_streams) stream = streams.side();
    for (std::size_t first = 0, turn = 0; first < blocks.size(); ++turn) {
        const auto count = int(std::min({lane_size / elements_of(first), Index(blocks.size() - first), most_blocks}));
        launch(Batch<Real>{int(first), count, rows_of(first), scratch.data() + turn % lanes * lane_size},
               lane_streams[turn % lanes]);
        check_launch("a grid kernel");
        first += count;
    }
    streams.join();
}

}  // namespace

template <class Real>
void launch_grid_density(Memory& memory, Streams& streams, const GridWork<Real>& work,
                         std::span<const GridBlock> blocks, const Real* matrix, double* field) {
    for_each_batch<Real>(memory, streams, blocks, [&](Batch<Real> batch, cudaStream_t stream) {
        values_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch);
        multiply_by_density(work, batch, matrix, stream);
        density_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch, field);
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            slopes_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch, axis);
            multiply_by_density(work, batch, matrix, stream);
            tau_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work.grid, batch, field);
        }
    });
}

template <class Real>
void launch_grid_matrix(Memory& memory, Streams& streams, const GridWork<Real>& work, std::span<const GridBlock> blocks,
                        const double* field, double* matrix) {
    for_each_batch<Real>(memory, streams, blocks, [&](Batch<Real> batch, cudaStream_t stream) {
        const int side = pieces(batch.rows, product_rows);
        const auto kernel =
            work.packed.shifts.page_of != nullptr ? multiply_potential<true, Real> : multiply_potential<false, Real>;
        const auto multiply = [&] {
            kernel<<<dim3(side * (side + 1) / 2, batch.blocks), potential_threads, 0, stream>>>(work.grid, work.packed,
                                                                                                batch, matrix);
        };
        potential_of_blocks<1><<<batch.blocks, block_points, 0, stream>>>(work, batch, field);
        multiply();
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            slopes_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch, axis);
            weighted_slopes_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work.grid, batch, field);
            multiply();
        }
    });
}

template <class Real>
void launch_grid_gradient(Memory& memory, Streams& streams, const GridWork<Real>& work,
                          std::span<const GridBlock> blocks, const Real* matrix, const double* field,
                          const GradientSums& gradient) {
    for_each_batch<Real>(memory, streams, blocks, [&](Batch<Real> batch, cudaStream_t stream) {
        const auto add = [&](int part) {
            multiply_by_density(work, batch, matrix, stream);
            gradient_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch, part, field, gradient);
        };
        values_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch);
        add(GradientPart::values);
        potential_of_blocks<0><<<batch.blocks, block_points, 0, stream>>>(work, batch, field);
        add(GradientPart::potential);
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            slopes_of_blocks<<<batch.blocks, block_points, 0, stream>>>(work, batch, axis);
            add(GradientPart::slopes + axis);
        }
    });
}

template void launch_grid_gradient(Memory&, Streams&, const GridWork<float>&, std::span<const GridBlock>, const float*,
                                   const double*, const GradientSums&);
template void launch_grid_gradient(Memory&, Streams&, const GridWork<double>&, std::span<const GridBlock>,
                                   const double*, const double*, const GradientSums&);
template void launch_grid_density(Memory&, Streams&, const GridWork<float>&, std::span<const GridBlock>, const float*,
                                  double*);
template void launch_grid_density(Memory&, Streams&, const GridWork<double>&, std::span<const GridBlock>, const double*,
                                  double*);
template void launch_grid_matrix(Memory&, Streams&, const GridWork<float>&, std::span<const GridBlock>, const double*,
                                 double*);
template void launch_grid_matrix(Memory&, Streams&, const GridWork<double>&, std::span<const GridBlock>, const double*,
                                 double*);

}  // namespace hayate::gpu
