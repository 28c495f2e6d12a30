// Where the kernels add up the energy's derivatives by the atoms' positions.
#pragma once

#include "core/vec3.hpp"
#include "kernels/math.hpp"
#include "kernels/packed.hpp"

namespace hayate {

struct GradientSums {
    /// Neighbouring items mostly push the same atom, and atomic additions to one address queue up. So each has a copy.
    static constexpr int copies = 32;

    double* sums;

    HAYATE_INLINE void add(int atom, Index item, Vec3 slope) const {
        double* own = sums + Index(atom) * 3 * copies + item % copies;
        atomic_add(own, slope.x);
        atomic_add(own + copies, slope.y);
        atomic_add(own + 2 * copies, slope.z);
    }
};

/// The sum of a vector's lanes.
template <class T>
HAYATE_INLINE Vec3 over_lanes(const T* vector) {
    return {Math<T>::sum(vector[0]), Math<T>::sum(vector[1]), Math<T>::sum(vector[2])};
}

}  // namespace hayate
