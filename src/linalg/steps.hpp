// The steps over block-sparse matrices.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "linalg/kernels/block_plan_steps.hpp"
#include "linalg/kernels/block_steps.hpp"
#include "linalg/kernels/halo_steps.hpp"

namespace hayate {

struct BlockStep
    : std::variant<step::ListEntries, step::KeyEntries, step::MakeStrips, step::FindFirstOfKeys, step::BoundBlocks,
                   step::CountBlocks, step::ListTerms, step::MeasureBlocks, step::TotalBlocks, step::ReadDiagonal,
                   step::ReadBlocks, step::ReadAntisymmetricPart, step::ReadTimesTranspose, step::MultiplyBlocks,
                   step::BlocksFromPacked, step::BlocksFromDense, step::BlocksFromOtherOrder, step::BlocksToDensity,
                   step::WeighUnpacked, step::BlocksToDense, step::FoldBlocks, step::AddressOwnPages, step::MarkPages,
                   step::KeyPages, step::PlacePages, step::PackPages> {
    using variant::variant;
};

}  // namespace hayate
