#include "cpu/cpu_kernels.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "cpu/simd_scope.hpp"
#include "grid/kernels/basis_gradient.hpp"
#include "integrals/coulomb/walks.hpp"

namespace hayate {
namespace {

/// One of a block's live functions, and its place from the start of a packed row.
struct KeptColumn {
    int live, place;
};

/// Calls body(i, function, start of its packed row, columns) for each live function i of a block, with the live
/// functions that the row keeps. The functions of an atom follow one another in the list, and rise.
template <class Body>
void for_each_packed_row(const PackedIndex& packed, std::span<const int> functions, Body&& body) {
    struct Run {
        int atom, begin, end;
    };
    std::vector<Run> runs;
    for (int i = 0; i < int(functions.size()); ++i) {
        if (runs.empty() || runs.back().atom != packed.atom_of[functions[i]])
            runs.push_back({packed.atom_of[functions[i]], i, i});
        ++runs.back().end;
    }
    std::ranges::sort(runs, {}, &Run::atom);

    std::vector<KeptColumn> columns(functions.size());
    for (const Run& rows : runs) {
        const auto shift_of = [&](const Run& run) {
            return packed.shifts(packed.key_of[functions[rows.begin]], packed.key_of[functions[run.begin]]);
        };
        std::size_t kept = 0;
        for (const Run* run = runs.data(); run != &rows; ++run) {
            const int shift = shift_of(*run);
            if (shift == PackedIndex::absent) continue;
            for (int j = run->begin; j < run->end; ++j) columns[kept++] = {j, shift + functions[j]};
        }
        for (int i = rows.begin; i < rows.end; ++i) {
            columns[kept++] = {i, shift_of(rows) + functions[i]};
            body(Index(i), functions[i], packed.row_start[functions[i]], std::span(columns).first(kept));
        }
    }
}

std::span<const int> live_functions(const GridView& grid, const GridBlock& block) {
    return {grid.live_functions + block.first_function, std::size_t(block.functions)};
}

/// Fills a square with a density matrix among a block's live functions.
template <class Real>
void gather_density(const GridWork<Real>& work, const GridBlock& block, const Real* matrix, Real* square) {
    const Index n = block.functions;
    std::fill_n(square, n * n, Real(0));
    for_each_packed_row(work.packed, live_functions(work.grid, block),
                        [&](Index i, int /*function*/, Index start, std::span<const KeptColumn> columns) {
                            for (const auto [j, place] : columns)
                                square[i * n + j] = square[j * n + i] = matrix[start + place];
                        });
}

/// A packed matrix that all threads add to. A line of it that another core wrote last takes far longer to fetch than to
/// add to, so each thread has a copy of its own, unless that would outgrow the caches or the memory.
class ThreadSums {
public:
    ThreadSums(Memory& memory, const PackedIndex& packed, double* matrix)
        : first_(packed.row_start[0]), size_(packed.row_start[packed.functions] - first_), matrix_(matrix + first_) {
        constexpr std::size_t largest_copy = 16 << 20;
        const std::size_t bytes = size_ * sizeof(double), others = omp_get_max_threads() - 1;
        shared_ = others > 0 && (bytes > largest_copy || others * bytes > memory.available() / 4);
        if (!shared_) copies_ = Buffer<double>::zeros(memory, others * size_);
    }

    /// Calls add(row), with a row that no other thread writes meanwhile.
    template <class Add>
    void add_to_row(int function, Index start, Add&& add) {
        std::unique_lock<std::mutex> lock(locks_[function % locks_.size()], std::defer_lock);
        if (shared_) lock.lock();
        const int thread = shared_ ? 0 : omp_get_thread_num();
        add((thread == 0 ? matrix_ : copies_.data() + (thread - 1) * size_) + (start - first_));
    }

    void add_copies() {
        if (copies_.size() == 0) return;
#pragma omp parallel
        for (std::size_t copy = 0; copy < copies_.size(); copy += size_) {
#pragma omp for schedule(static) nowait  // each thread gets the same elements of every copy
            for (Index i = 0; i < size_; ++i) matrix_[i] += copies_.data()[copy + i];
        }
    }

private:
    struct alignas(64) Lock : std::mutex {};

    std::array<Lock, 256> locks_;
    Index first_, size_;
    double* matrix_;
    bool shared_;
    Buffer<double> copies_;
};

}  // namespace

void CpuCoulomb::add(const CoulombWalks& walks) const {
    const int tiles = walks.doubles.tiles.layout.items();
#pragma omp parallel
    {
        [[maybe_unused]] const SimdScope scope;
#pragma omp for schedule(dynamic)
        for (int tile = tiles - 1; tile >= 0; --tile) {
            in_double_(walks.doubles, tile);
            in_single_(walks.singles, tile);
        }
    }
}

template <class Real>
template <class Body>
void CpuKernels<Real>::for_each_block(std::span<const GridBlock> blocks, Body&& body) {
    if (blocks.empty()) return;
    const Index rows = round_up(blocks.front().functions, function_padding);
    const Index table = rows * block_points, per_thread = 2 * table + rows * rows;
    const auto fitting = Index(memory_.available() / sizeof(Real)) / per_thread;
    const int threads = int(std::clamp<Index>(fitting, 1, omp_get_max_threads()));
    Buffer<Real> scratch(memory_, per_thread * threads);
#pragma omp parallel num_threads(threads)
    {
        [[maybe_unused]] const SimdScope scope;
        Real* mine = scratch.data() + per_thread * omp_get_thread_num();
#pragma omp for schedule(dynamic)
        for (int block = 0; block < int(blocks.size()); ++block) body(block, mine, mine + table, mine + 2 * table);
    }
}

template <class Real>
void CpuKernels<Real>::add_grid_density(const GridWork<Real>& work, std::span<const GridBlock> blocks,
                                        const Real* matrix, double* field) {
    for_each_block(blocks, [&](int block, Real* values, Real* product, Real* density) {
        gather_density(work, blocks[block], matrix, density);
        double* own = field + Index(block) * block_points;
        loops_.tabulate_values(work, block, values);
        loops_.multiply_by_square(values, density, blocks[block].functions, product);
        loops_.contract_density(work, block, product, own);
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            loops_.tabulate_slopes(work, block, axis, values);
            loops_.multiply_by_square(values, density, blocks[block].functions, product);
            loops_.contract_tau(blocks[block], values, product, own + tau_component * work.grid.points);
        }
    });
}

template <class Real>
void CpuKernels<Real>::add_grid_matrix(const GridWork<Real>& work, std::span<const GridBlock> blocks,
                                       const double* field, double* matrix) {
    ThreadSums sums(memory_, work.packed, matrix);
    for_each_block(blocks, [&](int block, Real* values, Real* z, Real* lower) {
        const int n = blocks[block].functions;
        const double* own = field + Index(block) * block_points;
        loops_.tabulate_potential(work, block, own, values, z);
        loops_.symmetric_product(values, z, n, false, lower);
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            loops_.tabulate_slopes(work, block, axis, values);
            loops_.weigh_slopes(blocks[block], own + tau_component * work.grid.points, values, z);
            loops_.symmetric_product(values, z, n, true, lower);
        }
        const Index padded = round_up(n, function_padding);
        for_each_packed_row(work.packed, live_functions(work.grid, blocks[block]),
                            [&](Index i, int function, Index start, std::span<const KeptColumn> columns) {
                                sums.add_to_row(function, start, [&](double* row) {
                                    for (const auto [j, place] : columns)
                                        row[place] += lower[j < i ? i * padded + j : j * padded + i];
                                });
                            });
    });
    sums.add_copies();
}

template <class Real>
void CpuKernels<Real>::add_grid_gradient(const GridWork<Real>& work, std::span<const GridBlock> blocks,
                                         const Real* matrix, const double* field, const GradientSums& gradient) {
    for_each_block(blocks, [&](int block, Real* table, Real* product, Real* density) {
        gather_density(work, blocks[block], matrix, density);
        const double* own = field + Index(block) * block_points;
        const auto add = [&](int part) {
            loops_.multiply_by_square(table, density, blocks[block].functions, product);
            loops_.add_gradient(work, block, part, own, product, gradient);
        };
        loops_.tabulate_values(work, block, table);
        add(GradientPart::values);
        loops_.tabulate_potential(work, block, own, product, table);
        add(GradientPart::potential);
        for (int axis = 0; work.with_tau && axis < 3; ++axis) {
            loops_.tabulate_slopes(work, block, axis, table);
            add(GradientPart::slopes + axis);
        }
    });
}

template <class Real>
void CpuKernels<Real>::add_pairs_at_points(const PairWork<Real>& work) {
#pragma omp parallel
    {
        [[maybe_unused]] const SimdScope scope;
#pragma omp for schedule(dynamic)
        for (int block = 0; block < work.blocks(); ++block) pairs_at_points_(work, block);
    }
}

template class CpuKernels<float>;
template class CpuKernels<double>;

}  // namespace hayate
