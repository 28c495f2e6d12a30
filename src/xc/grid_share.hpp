// A rank's share of a grid, with the fields that last from build to build, in batches that fit the back end's memory.
// With ample memory there is one batch. With little, the share is parked on the host and visits a batch at a time.
#pragma once

#include <functional>
#include <optional>

#include "xc/fields.hpp"

namespace hayate {

class GridShare {
public:
    /// `room` is how much of the back end's memory is free for this and for all that comes later, and `lasting_room`
    /// how much will be when the dense matrices are largest.
    GridShare(const Grid& grid, Share share, FieldShape shape, std::size_t room, std::size_t lasting_room);

    /// The fields' values are undefined until a visitor sets them.
    void for_each_batch(const std::function<void(const GridBatch&, KeptFields&)>& visit);

    /// The most memory that a visit takes beyond what is held, with the temporaries of apply_functional().
    [[nodiscard]] std::size_t visit_bytes() const { return visit_bytes_; }

private:
    struct Loaded {
        Loaded(const Grid& grid, std::span<const int> blocks, FieldShape shape)
            : batch(grid, blocks), fields(batch, shape) {}

        GridBatch batch;
        KeptFields fields;
    };
    struct Part {
        std::vector<int> blocks;
        std::optional<Loaded> resident;
        std::vector<std::vector<double>> parked;  ///< as KeptFields::all()
    };

    const Grid& grid_;
    FieldShape shape_;
    std::vector<Part> parts_;
    std::size_t visit_bytes_ = 0;
};

}  // namespace hayate
