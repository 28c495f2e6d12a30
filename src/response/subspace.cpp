#include "response/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lapack.hpp"

namespace hayate {
namespace {

/// The rotations and their images take up to half of the memory that is free on the tightest rank. More than the most
/// gain little, and the least take no more than the shortest history of DIIS, which is gone by now.
int rotations_that_fit(const RotationSpace& space) {
    constexpr double least = 4, most = 30;
    const double bytes = 2.0 * sizeof(double) * double(space.zeros().size() + 1);
    return int(
        space.machine.ranks.least(std::clamp(double(space.distribution.backend.available()) / 2 / bytes, least, most)));
}

/// Of a vector's length, a share that orthogonalising may leave by rounding alone.
constexpr double only_rounding = 1e-8;

}  // namespace

Subspace::Subspace(const OrbitalHessian& hessian)
    : hessian_(hessian), space_(hessian.space), capacity_(rotations_that_fit(space_)) {}

void Subspace::project_out(Angles& angles) const {
    if (!directions_.empty()) space_.distribution.backend.add(-1, rotation(project(angles)), angles);
}

bool Subspace::add(Angles direction) {
    const double before = space_.length(direction);
    project_out(direction);
    project_out(direction);  // what the first pass's rounding has left
    const double length = space_.length(direction);
    if (!(length > only_rounding * before)) return false;
    directions_.push_back(space_.combination(std::span(&direction, 1), std::vector{1 / length}));
    direction = {};
    append_image(std::move(hessian_.times(std::span(directions_).last(1)).front()));
    return true;
}

// Screening and single precision leave the products not quite symmetric.
void Subspace::append_image(Angles image) {
    images_.push_back(std::move(image));
    const auto so_far = std::span(directions_).first(images_.size());
    std::vector<double>& row = projected_.emplace_back(space_.dots(so_far, images_.back()));
    const std::vector<double> column = space_.dots(images_, so_far.back());
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = (row[j] + column[j]) / 2;
}

void Subspace::shrink_to(std::span<const Weights> kept) {
    const std::vector<Angles> directions = std::exchange(directions_, {}), images = std::exchange(images_, {});
    projected_.clear();
    const auto dot = [](const Weights& a, const Weights& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    std::vector<Weights> orthonormal;
    for (Weights weights : kept) {
        const double before = std::sqrt(dot(weights, weights));
        for (const Weights& earlier : orthonormal) {
            const double overlap = dot(earlier, weights);
            for (std::size_t i = 0; i < weights.size(); ++i) weights[i] -= overlap * earlier[i];
        }
        const double length = std::sqrt(dot(weights, weights));
        if (!(length > std::sqrt(only_rounding) * before)) continue;
        for (double& weight : weights) weight /= length;
        directions_.push_back(space_.combination(directions, weights));
        append_image(space_.combination(images, weights));
        orthonormal.push_back(std::move(weights));
    }
}

std::vector<Subspace::Mode> Subspace::modes() const {
    const std::size_t n = projected_.size();
    std::vector<double> vectors(n * n);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j <= i; ++j) vectors[i * n + j] = vectors[j * n + i] = projected_[i][j];
    }
    const SerialBlas serial;  // the matrix is tiny
    std::vector<double> values = diagonalise(vectors, int(n));
    const Communicator& ranks = space_.machine.ranks;
    ranks.copy_from(0, values);
    ranks.copy_from(0, vectors);
    std::vector<Mode> modes;
    for (std::size_t k = 0; k < n; ++k)
        modes.push_back({values[k], {vectors.data() + k * n, vectors.data() + (k + 1) * n}});
    return modes;
}

Angles Subspace::residual(std::span<const double> weights, const Angles* constant) const {
    Angles residual = space_.combination(images_, weights);
    if (constant != nullptr) space_.distribution.backend.add(1, *constant, residual);
    project_out(residual);
    return residual;
}

}  // namespace hayate
