#include "linalg/packed_bands.hpp"

#include <algorithm>
#include <utility>

namespace hayate {

std::vector<double> PackedBands::Band::download(Memory& memory, const Buffer<double>& matrix) const {
    std::vector<double> values(own.count);
    if (own.count > 0) memory.transfer(values.data(), matrix.data() + own.first, sizeof(double) * own.count);
    return values;
}

void PackedBands::Band::upload(Memory& memory, std::span<const double> values, Buffer<double>& matrix) const {
    if (own.count > 0) memory.transfer(matrix.data() + own.first, values.data(), sizeof(double) * own.count);
}

PackedBands::PackedBands(const Communicator& ranks, const PackedLayout& layout, Index band_size)
    : ranks_(ranks), layout_(layout) {
    if (!layout.is_divided()) {
        for (Index first = 0; first < layout.size(); first += band_size) {
            const Slab<Index> elements{first, std::min(band_size, layout.size() - first)};
            bands_.push_back({elements, elements, 0, 0});
        }
        return;
    }
    // By atom, and the end: where its rows begin.
    std::vector<double> own;
    for (const int mu : layout.on_host().first_function) own.push_back(double(layout.on_host().row_start[mu]));
    std::vector<double> whole = own;
    ranks.sum(whole);
    for (int first = 0, end = 1; first < layout.atoms(); first = end++) {
        while (end < layout.atoms() && whole[end + 1] - whole[first] <= double(band_size)) ++end;
        const auto elements = [&](const std::vector<double>& starts) {
            return Slab<Index>{Index(starts[first]), Index(starts[end] - starts[first])};
        };
        bands_.push_back({elements(own), elements(whole), first, end});
    }
}

std::vector<PackedBands::Run> PackedBands::runs_of(const Band& band) const {
    struct Block {
        int atom, partner, rank;
    };
    const PackedLayout::OnHost& tables = layout_.on_host();
    std::vector<Block> own, blocks;
    for (int atom = band.first_atom; atom < band.end_atom; ++atom) {
        for (const int partner : tables.partners[atom]) own.push_back({atom, partner, ranks_.rank()});
    }
    for (const std::vector<Block>& list : ranks_.gather_lists_on_first(std::move(own)))
        blocks.insert(blocks.end(), list.begin(), list.end());
    std::ranges::sort(blocks, {}, [](const Block& block) { return std::pair(block.atom, block.partner); });

    const std::vector<int>& first_of = tables.first_function;
    std::vector<Run> runs;
    for (int mu = first_of[band.first_atom]; mu < first_of[band.end_atom]; ++mu) {
        for (const Block& block : std::ranges::equal_range(blocks, tables.atom_of[mu], {}, &Block::atom)) {
            if (runs.empty() || runs.back().rank != block.rank) runs.push_back({block.rank, 0});
            runs.back().count += std::min(first_of[block.partner + 1], mu + 1) - first_of[block.partner];
        }
    }
    return runs;
}

}  // namespace hayate
