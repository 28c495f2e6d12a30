// Copies of the blocks of a shared sparse matrix that one rank needs, from whichever ranks own them.
#pragma once

#include "linalg/blocking.hpp"

namespace hayate {

class Halo {
public:
    /// Collective. `own` shows this rank's blocks and all norms. The other two are by its entries, and `wanted` may be
    /// null for all.
    Halo(const Blocking& blocking, const BlockView& own, const std::uint8_t* is_large, const std::uint8_t* wanted);

    /// A view of the matrix or its transpose, with these blocks in place of the rank's own.
    [[nodiscard]] BlockView in_place_of(BlockView own) const;
    [[nodiscard]] const Buffer<BlockPlace>& places() const { return places_; }

private:
    Buffer<int> slots_;
    Buffer<BlockPlace> places_;  ///< the large blocks by owner, and then the small ones
    Buffer<double> doubles_;
    Buffer<Half> halves_;
};

}  // namespace hayate
