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

void park(Memory& memory, const Buffer<double>& field, std::vector<double>& parked) {
    parked.resize(field.size());
    if (!parked.empty()) memory.transfer(parked.data(), field.data(), parked.size() * sizeof(double));
}

}  // namespace

GridShare::GridShare(const Grid& grid, Share share, FieldShape shape, std::size_t room, std::size_t lasting_room)
    : grid_(grid), shape_(shape) {
    const std::size_t kept_bytes = (2 * shape.values() + 1) * sizeof(double) * block_points;
    const std::size_t temporary_bytes = functional_bytes_per_point(shape) * block_points;
    std::vector<std::size_t> held;  // by part
    std::size_t in_batch = 0;
    for (const int block : grid.blocks_of(share)) {
        const std::size_t bytes = GridBatch::bytes_of(grid.plan().blocks[block]) + kept_bytes;
        if (parts_.empty() ||
            double(in_batch + bytes + temporary_bytes) > std::min(batch_part * double(room), largest_batch)) {
            parts_.emplace_back();
            held.push_back(0);
            in_batch = 0;
        }
        parts_.back().blocks.push_back(block);
        held.back() += bytes;
        in_batch += bytes + temporary_bytes;
    }
    double left = resident_part * double(std::min(room, lasting_room));
    for (std::size_t p = 0; Part & part : parts_) {
        const std::size_t own = held[p++];
        left -= double(own);
        if (left >= 0) part.resident.emplace(grid, part.blocks, shape);
        visit_bytes_ = std::max(visit_bytes_, part.blocks.size() * temporary_bytes + (part.resident ? 0 : own));
    }
}

void GridShare::for_each_batch(const std::function<void(const GridBatch&, KeptFields&)>& visit) {
    Memory& memory = grid_.backend();
    for (Part& part : parts_) {
        if (part.resident) {
            visit(part.resident->batch, part.resident->fields);
            continue;
        }
        Loaded guest(grid_, part.blocks, shape_);
        const std::vector<Buffer<double>*> fields = guest.fields.all();
        part.parked.resize(fields.size());
        for (std::size_t f = 0; f < fields.size(); ++f) fetch(memory, part.parked[f], *fields[f]);
        visit(guest.batch, guest.fields);
        for (std::size_t f = 0; f < fields.size(); ++f) park(memory, *fields[f], part.parked[f]);
    }
}

}  // namespace hayate
