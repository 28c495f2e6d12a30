#include "derivatives/block_tables.hpp"

#include "derivatives/nuclear_steps.hpp"

namespace hayate {
namespace {

Index step_of(BlockTable table) { return Index(table.groups) * table.columns * BlockTable::pitch; }

}  // namespace

void BlockTables::for_each(const Grid& grid, const Basis& basis, const PackedLayout& layout, const GroundFields& ground,
                           bool slopes, const std::function<void(const BlockTables&)>& visit) {
    // A GPU needs the first to be full. On a host, fresh pages of more would cost more than the arithmetic.
    const std::size_t most_bytes = grid.backend().peak_device_bytes() > 0 ? 2'000'000'000 : 50'000'000;
    constexpr std::size_t groups = 7, squares = 2;  // that a visit holds at most
    std::vector<int> shell_of_function;
    for (int atom = 0, number = 0; atom < basis.atom_count(); ++atom) {
        for (const NormalisedShell& shell : basis.on(atom).shells)
            shell_of_function.insert(shell_of_function.end(), shell.functions(), number++);
    }
    const Buffer shells(grid.backend(), shell_of_function);
    const std::size_t room = std::min(most_bytes, grid.backend().available() / 2);
    for (int first = 0; first < std::ssize(ground.blocks);) {
        const int columns = grid.plan().blocks[ground.blocks[first]].functions;  // the later blocks have no more
        const std::size_t bytes = sizeof(double) * columns * (groups * BlockTable::pitch + squares * columns);
        const int count = int(std::clamp<std::size_t>(room / bytes, 1, ground.blocks.size() - first));
        visit({ground.batch,
               {{ground.batch.view(), grid.terms<double>(), layout.index()}, shells.data(), first, columns},
               count,
               slopes});
        first += count;
    }
}

BlockTables::BlockTables(const GridBatch& batch, const TabulatedBlocks& blocks, int count, bool slopes)
    : batch_(batch),
      backend_(batch.backend()),
      blocks_(blocks),
      count_(count),
      functions_(new_columns(slopes ? 4 : 1)) {
    if (slopes) {
        backend_.for_each(items(block_points), step::TabulateDerivatives<2>{blocks_, functions_.view});
    } else {
        backend_.for_each(items(block_points), step::TabulateDerivatives<1>{blocks_, functions_.view});
    }
}

BlockTables::Columns BlockTables::new_columns(int groups) const {
    Columns columns{{backend_, std::size_t(items(groups * BlockTable::pitch))}, {}};
    columns.view = {columns.values.data(), groups, blocks_.columns};
    return columns;
}

Factor BlockTables::factor(BlockTable table, int group) const {
    return {table.at(0, group, 0, 0), BlockTable::rows, blocks_.columns, BlockTable::pitch};
}

Buffer<double> BlockTables::gather(const DensityMatrix& density) const {
    Buffer<double> squares(backend_, items(blocks_.columns));
    backend_.for_each(Index(squares.size()), step::GatherBlockDensity{blocks_, density.data(), squares.data()});
    return squares;
}

BlockTables::Columns BlockTables::functions_times(const Buffer<double>& squares) const {
    const int n = blocks_.columns;
    Columns result = new_columns();
    backend_.multiply(Products<double>{factor(functions(), 0),
                                       {squares.data(), n, n, n},
                                       result.values.data(),
                                       BlockTable::pitch,
                                       count_,
                                       step_of(functions()),
                                       Index(n) * n,
                                       step_of(result.view)});
    return result;
}

BlockTables::Columns BlockTables::weighted(const Field& potential, BlockTable table, int group) const {
    Columns result = new_columns();
    backend_.for_each(
        items(block_points),
        step::ApplyPotential{
            blocks_, {potential.data(), batch_.points(), batch_.has_tau(potential)}, table, group, result.view});
    return result;
}

Buffer<double> BlockTables::overlaps(int group, const Columns& columns) const {
    const int n = blocks_.columns;
    Buffer<double> squares(backend_, items(n));
    backend_.multiply(Products<double>{factor(functions(), group).t(), factor(columns.view, 0), squares.data(), n,
                                       count_, step_of(functions()), step_of(columns.view), Index(n) * n});
    return squares;
}

}  // namespace hayate
