#include "chem/point_sums.hpp"

#include <utility>

namespace hayate {

PointColumns::PointColumns(std::span<const Vec3> positions) {
    for (const Vec3 position : positions) {
        x.push_back(position.x);
        y.push_back(position.y);
        z.push_back(position.z);
    }
}

std::vector<double> PointColumns::potentials(std::span<const double> charges) const {
    std::vector<double> found(size());
#pragma omp parallel for schedule(dynamic, 16) if (size() >= least_for_threads)
    for (int i = 0; i < size(); ++i) {
        double sum = 0;
        for (const std::pair<int, int>& others : {std::pair(0, i), {i + 1, size()}}) {
#pragma omp simd reduction(+ : sum)
            for (int j = others.first; j < others.second; ++j) {
                const double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
                sum += charges[j] / std::sqrt(dx * dx + dy * dy + dz * dz);
            }
        }
        found[i] = sum;
    }
    return found;
}

std::vector<Vec3> PointColumns::slopes(std::span<const double> charges) const {
    std::vector<Vec3> found(size());
#pragma omp parallel for schedule(dynamic, 16) if (size() >= least_for_threads)
    for (int i = 0; i < size(); ++i) {
        double by_x = 0, by_y = 0, by_z = 0;
        for (const std::pair<int, int>& others : {std::pair(0, i), {i + 1, size()}}) {
#pragma omp simd reduction(+ : by_x, by_y, by_z)
            for (int j = others.first; j < others.second; ++j) {
                const double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i], r2 = dx * dx + dy * dy + dz * dz;
                const double pull = charges[j] / (r2 * std::sqrt(r2));
                by_x += pull * dx;
                by_y += pull * dy;
                by_z += pull * dz;
            }
        }
        found[i] = {by_x, by_y, by_z};
    }
    return found;
}

}  // namespace hayate
