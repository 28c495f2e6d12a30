// A gradient while a back end sums it.
#pragma once

#include <numeric>

#include "backend/buffer.hpp"
#include "kernels/gradient.hpp"

namespace hayate {

class GradientBuffer {
public:
    GradientBuffer(Memory& memory, std::size_t atoms) : sums_(Buffer<double>::zeros(memory, atoms * 3 * copies)) {}

    [[nodiscard]] GradientSums view() { return {sums_.data()}; }

    void add_to(std::span<Vec3> gradient) const {
        const std::vector<double> sums = sums_.download();
        const auto total = [&](std::size_t i) { return std::reduce(&sums[i * copies], &sums[i * copies] + copies); };
        for (std::size_t atom = 0; atom < gradient.size(); ++atom)
            gradient[atom] += Vec3{total(3 * atom), total(3 * atom + 1), total(3 * atom + 2)};
    }

private:
    static constexpr std::size_t copies = GradientSums::copies;

    Buffer<double> sums_;
};

}  // namespace hayate
