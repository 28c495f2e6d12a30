#include "xc/grid_share.hpp"

#include <algorithm>

#include "xc/functional_on_grid.hpp"

namespace hayate {
namespace {

/// Batches stay in the back end's memory while they take no more than the first part of the room, which leaves most for
/// the Coulomb term. A batch takes the second at most, which leaves the kernels their tables.
constexpr double resident_part = 1.0 / 3, batch_part = 1.0 / 6;
/// In bytes. A larger batch is no faster.
constexpr double largest_batch = 2e9;

void fetch(Memory& memory, const std::vector<double>& parked, Buffer<double>& field) {
    if (parked.empty()) return;
    if (field.size() != parked.size()) field = Buffer<double>(memory, parked.size());
    field.upload(parked);
}

}  // namespace

GridShare::GridShare(const Grid& grid, Share share, FieldShape shape, std::size_t room, std::size_t lasting_room)
    : grid_(grid), shape_(shape) {
    const std::size_t kept_bytes = (2 * shape.values() + 1) * sizeof(double) * block_points;
    const std::size_t temporary_bytes = functional_bytes_per_point(shape) * block_points;
    const double most = std::min(batch_part * double(room), largest_batch);
    for (const int block : grid.blocks_of(share)) {
        const std::size_t bytes = GridBatch::bytes_of(grid.plan().blocks[block]) + kept_bytes;
        if (parts_.empty() ||
            double(parts_.back().held_bytes + parts_.back().temporary_bytes + bytes + temporary_bytes) > most)
            parts_.emplace_back();
        parts_.back().blocks.push_back(block);
        parts_.back().held_bytes += bytes;
        parts_.back().temporary_bytes += temporary_bytes;
    }
    double left = resident_part * double(std::min(room, lasting_room));
    for (Part& part : parts_) {
        left -= double(part.held_bytes);
        if (left >= 0) part.resident.emplace(grid, part.blocks, shape);
    }
    loan_.emplace(grid.backend(), [this] { return park_one(); });
}

std::size_t GridShare::visit_bytes() const {
    std::size_t most = 0;
    for (const Part& part : parts_) most = std::max(most, part.temporary_bytes + (part.resident ? 0 : part.held_bytes));
    return most;
}

void GridShare::park(Part& part, KeptFields& fields) const {
    const std::vector<Buffer<double>*> all = fields.all();
    part.parked.resize(all.size());
    for (std::size_t f = 0; f < all.size(); ++f) {
        std::vector<double>& parked = part.parked[f];
        parked.resize(all[f]->size());
        if (!parked.empty()) grid_.backend().transfer(parked.data(), all[f]->data(), parked.size() * sizeof(double));
    }
}

bool GridShare::park_one() {
    const auto found =
        std::ranges::find_if(parts_, [&](const Part& part) { return part.resident && &part != visited_; });
    if (found == parts_.end()) return false;
    park(*found, found->resident->fields);
    found->resident.reset();
    return true;
}

void GridShare::for_each_batch(const std::function<void(const GridBatch&, KeptFields&)>& visit) {
    for (Part& part : parts_) {
        visited_ = &part;
        if (part.resident) {
            visit(part.resident->batch, part.resident->fields);
            continue;
        }
        Loaded guest(grid_, part.blocks, shape_);
        const std::vector<Buffer<double>*> fields = guest.fields.all();
        for (std::size_t f = 0; f < part.parked.size(); ++f) fetch(grid_.backend(), part.parked[f], *fields[f]);
        visit(guest.batch, guest.fields);
        park(part, guest.fields);
    }
    visited_ = nullptr;
}

}  // namespace hayate
