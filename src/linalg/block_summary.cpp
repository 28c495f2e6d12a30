#include "linalg/block_summary.hpp"

#include <bit>

#include "core/errors.hpp"
#include "linalg/steps.hpp"

namespace hayate {
namespace {

/// What a rank tells the others. It has only doubles, so that they can sum it.
struct Part {
    double large, all, blocks, squared_norm, trace;
    std::array<double, LengthShells::count> largest;
};

Part own_part(const Blocking& blocking, const BlockView& matrix) {
    auto totals = Buffer<BlockTotals>::zeros(blocking.backend(), BlockTotals::copies);
    blocking.backend().for_each(matrix.slots, step::TotalBlocks{matrix, blocking.centres(), totals.data()});
    Part own{double(matrix.large), double(matrix.slots), 0, 0, 0, {}};
    for (const BlockTotals& copy : totals.download()) {
        own.blocks += copy.blocks;
        own.squared_norm += copy.squared_norm;
        own.trace += copy.trace;
        for (int shell = 0; shell < LengthShells::count; ++shell)
            own.largest[shell] = std::max<double>(own.largest[shell], std::bit_cast<float>(copy.largest[shell]));
    }
    return own;
}

}  // namespace

BlockSummary BlockSummary::of(const Blocking& blocking, const BlockView& matrix) {
    const Communicator& ranks = blocking.distribution().ranks;
    std::vector<Part> parts(ranks.size());
    parts[ranks.rank()] = own_part(blocking, matrix);
    ranks.sum({&parts.front().large, parts.size() * sizeof(Part) / sizeof(double)});
    BlockSummary all;
    for (const Part& part : parts) {
        all.blocks += part.blocks;
        all.squared_norm += part.squared_norm;
        all.trace += part.trace;
        std::ranges::transform(all.largest, part.largest, all.largest.begin(), std::ranges::max);
        all.slots.push_back({int(part.large), int(part.all)});
    }
    if (std::isnan(all.squared_norm)) throw MachineError("a sparse matrix holds an element that is not a number");
    return all;
}

double BlockSummary::reach() const {
    for (int shell = LengthShells::count; shell-- > 0;) {
        if (largest[shell] > 0) return LengthShells::end_of(shell);
    }
    return 0;
}

// A term is no longer than its two blocks together.
double reach_of_product(const BlockSummary& a, const BlockSummary& b, double least) {
    double reach = 0;
    for (int of_a = 0; of_a < LengthShells::count; ++of_a) {
        int of_b = LengthShells::count - 1;
        while (of_b >= 0 && a.largest[of_a] * b.largest[of_b] <= least) --of_b;
        if (of_b >= 0) reach = std::max(reach, LengthShells::end_of(of_a) + LengthShells::end_of(of_b));
    }
    return reach;
}

}  // namespace hayate
