// Atoms with eight made-up points each, for VV10's sum alone.
#pragma once

#include <random>

#include "backend/gradient_buffer.hpp"
#include "xc/vv10_sum.hpp"

namespace hayate::support {

struct Vv10Atoms {
    static constexpr int points = 8;

    /// Its q, ω and κ are a valence density's, and give a C₆ of about 10.
    explicit Vv10Atoms(std::vector<Vec3> places) : positions(std::move(places)) {
        std::mt19937 random(1);
        const auto in = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
        sites.resize(positions.size() * points);
        for (auto& site : sites) site = {in(-1, 1), in(-1, 1), in(-1, 1), in(0.2, 0.5), in(0.5, 1.5), in(8, 14)};
    }

    /// Collective. ½ Σ q F and its gradient, of this rank's atoms. The ranks take them in turn.
    [[nodiscard]] double energy(const MatrixDistribution& ranks, Vv10Sum::Coarsest coarsest,
                                std::span<Vec3> gradient = {}) const {
        std::vector<Index> counts(positions.size());
        std::vector<vv10::Site<double>> own;
        for (Index atom = ranks.ranks.rank(); atom < std::ssize(positions); atom += ranks.ranks.size()) {
            counts[atom] = points;
            own.insert(own.end(), sites.begin() + atom * points, sites.begin() + (atom + 1) * points);
        }
        GradientBuffer sums(ranks.backend, positions.size());
        const std::vector<vv10::Potential> found =
            Vv10Sum(ranks, positions, counts, coarsest)
                .potentials(Buffer(ranks.backend, own), Precision::double_only,
                            gradient.empty() ? std::nullopt : std::optional(sums.view()))
                .download();
        sums.add_to(gradient);
        double sum = 0;
        for (std::size_t i = 0; i < own.size(); ++i) sum += own[i].q * found[i].value / 2;
        return sum;
    }

    std::vector<Vec3> positions;
    std::vector<vv10::Site<double>> sites;
};

}  // namespace hayate::support
