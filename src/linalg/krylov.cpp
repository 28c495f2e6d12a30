#include "linalg/krylov.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "backend/steps.hpp"
#include "core/errors.hpp"

namespace hayate {

Krylov::Krylov(const MatrixDistribution& holders, const Communicator& ranks, int size, Operator apply)
    : holders_(holders),
      backend_(holders.backend),
      ranks_(ranks),
      size_(size),
      apply_(std::move(apply)),
      directions_(backend_, size, std::min(int(holders.ranks.total(size)), most_directions)),
      images_(backend_, size, directions_.columns()) {}

// Each part has one holder, so one sum gives all ranks the same bits.
double Krylov::length(const Vector& vector) const {
    std::vector<double> parts(holders_.ranks.size());
    parts[holders_.ranks.rank()] = backend_.dot(vector, vector);
    if (parts.size() == 1) return ranks_.agree(std::sqrt(parts.front()));
    holders_.ranks.sum(parts);
    return std::sqrt(std::accumulate(parts.begin(), parts.end(), 0.0));
}

void Krylov::take_out(int first, Vector& image, double sign, Vector& x) const {
    if (first == kept_) return;
    const Factor images = images_.column_range(first, kept_ - first);
    Matrix amounts = size_ > 0 ? backend_.product(images.t(), {image.data(), size_, 1, size_})
                               : Matrix(Vector::zeros(backend_, kept_ - first), kept_ - first, 1);
    holders_.reduction.sum(amounts.values());
    if (size_ == 0) return;
    backend_.multiply(-1, images, amounts, 1, image.data());
    backend_.multiply(sign, directions_.column_range(first, kept_ - first), amounts, 1, x.data());
}

Krylov::Vector Krylov::extend(Vector direction) {
    if (kept_ == directions_.columns()) kept_ = 0;
    Vector image = apply_(direction);
    ++products_;
    take_out(0, image, -1, direction);
    const double scale = 1 / length(image);
    for (const auto& [from, to] : {std::pair(&direction, &directions_), {&image, &images_}})
        backend_.for_each(size_,
                          step::Combine{scale, from->data(), 0, from->data(), to->data() + Index(kept_) * size_});
    ++kept_;
    return image;
}

// A residual that has hardly changed would repeat the last direction, so the last image takes its place (Jiránek and
// Rozložník, Numer. Algorithms 53, 93, 2010).
void Krylov::solve(const Vector& right_side, double tolerance, Solution& solution) {
    constexpr int most_products = 2000;
    constexpr double progress = 0.9;
    Vector residual = backend_.difference(right_side, solution.image), last_image;
    take_out(0, residual, 1, solution.x);
    double left = length(residual), before = INFINITY;
    for (const int end = products_ + most_products; left > tolerance;) {
        if (products_ == end)
            throw MachineError(fmt::format("the solvent's equations have stalled at a residual of {:.1e}", left));
        const bool stagnant = left > progress * before && kept_ < directions_.columns();
        Vector direction = Vector::zeros(backend_, size_);
        backend_.add(1 / (stagnant ? length(last_image) : left), stagnant ? last_image : residual, direction);
        last_image = extend(std::move(direction));
        take_out(kept_ - 1, residual, 1, solution.x);
        before = std::exchange(left, length(residual));
    }
    solution.image = backend_.difference(right_side, residual);
}

}  // namespace hayate
