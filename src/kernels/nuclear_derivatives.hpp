// Where the kernels add up the matrices' first derivatives by the atoms' positions, and the energy's second.
#pragma once

#include "core/vec3.hpp"
#include "kernels/math.hpp"
#include "kernels/packed.hpp"

namespace hayate {

/// A matrix for each of some displaced atoms, each axis and each spin.
struct MatrixSlopes {
    struct Matrix {
        double* elements;
    };

    const int* place_of_atom;  ///< among the displaced ones, or negative
    const Matrix* matrices;    ///< by place, axis and spin
    int spins;

    [[nodiscard]] HAYATE_INLINE bool moves(int atom) const { return place_of_atom[atom] >= 0; }
    /// Of an atom that moves.
    [[nodiscard]] HAYATE_INLINE double* of(int atom, int axis, int spin) const {
        return matrices[(3 * place_of_atom[atom] + axis) * spins + spin].elements;
    }
    HAYATE_INLINE void add(int atom, int spin, Index element, Vec3 slope) const {
        for (int axis = 0; axis < 3 && moves(atom); ++axis) atomic_add(of(atom, axis, spin) + element, slope[axis]);
    }
    HAYATE_INLINE void add_to_all_spins(int atom, Index element, Vec3 slope) const {
        for (int spin = 0; spin < spins; ++spin) add(atom, spin, element, slope);
    }
};

/// The Hessian is this matrix plus its transpose. An atom's block with itself is left out, since it follows from the
/// others: moving all atoms together changes no force. That spares the cores' large terms, which would cancel there.
struct HessianSums {
    double* sums;
    int atoms;

    /// ∂²E / ∂A_i ∂B_j
    HAYATE_INLINE void add(int a, int i, int b, int j, double value) const {
        if (a != b) atomic_add(sums + (3 * a + i) + Index(3 * b + j) * 3 * atoms, value);
    }
    /// The same for an energy that depends on both atoms' distances from a third.
    HAYATE_INLINE void add_relative_to(int origin, int a, int i, int b, int j, double value) const {
        if (a == origin || b == origin) return;
        add(a, i, b, j, value);
        add(origin, i, b, j, -value);
        add(a, i, origin, j, -value);
    }
};

}  // namespace hayate
