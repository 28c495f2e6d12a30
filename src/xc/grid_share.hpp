// A rank's share of a grid, with the fields that last from build to build, in batches that fit the back end's memory.
// Those that do not fit, or whose memory others come to need, are parked on the host and visit one at a time.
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
    [[nodiscard]] std::size_t visit_bytes() const;

private:
    struct Loaded {
        Loaded(const Grid& grid, std::span<const int> blocks, FieldShape shape)
            : batch(grid, blocks), fields(batch, shape) {}

        GridBatch batch;
        KeptFields fields;
    };
    struct Part {
        std::vector<int> blocks{};
        std::size_t held_bytes = 0, temporary_bytes = 0;
        std::optional<Loaded> resident{};
        std::vector<std::vector<double>> parked{};  ///< as KeptFields::all()
    };

    void park(Part& part, KeptFields& fields) const;
    /// False if there is no resident batch but the one that is being visited.
    bool park_one();

    const Grid& grid_;
    FieldShape shape_;
    std::vector<Part> parts_;
    const Part* visited_ = nullptr;
    std::optional<Memory::Loan> loan_;
};

}  // namespace hayate
