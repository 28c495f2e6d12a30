// Some orthonormal rotations, and the orbital Hessian among them. Each costs a product with the Hessian.
#pragma once

#include "response/orbital_hessian.hpp"

namespace hayate {

/// Every call is collective over all ranks, and every number that it returns is the same on all.
class Subspace {
public:
    /// Of the subspace's rotations.
    using Weights = std::vector<double>;

    /// An eigenvector of the Hessian within the subspace.
    struct Mode {
        double curvature;
        Weights weights;
    };

    explicit Subspace(const OrbitalHessian& hessian);

    /// Adds what is new in a direction. False if nothing is.
    bool add(Angles direction);
    /// Forgets all but the space of some rotations.
    void shrink_to(std::span<const Weights> kept);
    [[nodiscard]] bool full() const { return std::ssize(directions_) >= capacity_; }

    /// By ascending curvature.
    [[nodiscard]] std::vector<Mode> modes() const;
    /// The weights of a vector's projection.
    [[nodiscard]] Weights project(const Angles& angles) const { return space_.dots(directions_, angles); }
    [[nodiscard]] Angles rotation(std::span<const double> weights) const {
        return space_.combination(directions_, weights);
    }
    /// The Hessian times that rotation, less its projection: what a solution within the subspace leaves unsolved.
    /// `constant` is added before the projection.
    [[nodiscard]] Angles residual(std::span<const double> weights, const Angles* constant = nullptr) const;

private:
    void project_out(Angles& angles) const;
    /// Of the first rotation that lacks one.
    void append_image(Angles image);

    const OrbitalHessian& hessian_;
    const RotationSpace& space_;
    int capacity_;
    std::vector<Angles> directions_, images_;
    std::vector<std::vector<double>> projected_;  ///< the Hessian's lower triangle, by rows
};

}  // namespace hayate
