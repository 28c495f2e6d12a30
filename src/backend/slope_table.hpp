// The tables by which the kernels find the matrices of some displaced atoms.
#pragma once

#include "backend/buffer.hpp"
#include "kernels/nuclear_derivatives.hpp"

namespace hayate {

class SlopeTable {
public:
    /// The matrices go by displaced atom, axis and spin, and must stay where they are.
    template <class Matrices>
    SlopeTable(Memory& memory, std::span<const int> place_of_atom, Matrices& matrices, int spins)
        : places_(memory, place_of_atom), spins_(spins) {
        std::vector<MatrixSlopes::Matrix> list;
        for (Buffer<double>& matrix : matrices) list.push_back({matrix.data()});
        matrices_ = Buffer(memory, list);
    }

    [[nodiscard]] MatrixSlopes view() const { return {places_.data(), matrices_.data(), spins_}; }

private:
    Buffer<int> places_;
    Buffer<MatrixSlopes::Matrix> matrices_;
    int spins_;
};

/// For each of so many atoms, its place in a list, or -1.
[[nodiscard]] inline std::vector<int> places_in(std::span<const int> list, int atoms) {
    std::vector<int> places(atoms, -1);
    for (int place = 0; const int atom : list) places[atom] = place++;
    return places;
}

}  // namespace hayate
