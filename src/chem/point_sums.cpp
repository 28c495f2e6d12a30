#include "chem/point_sums.hpp"

namespace hayate {

std::vector<double> PointSums::potentials(std::span<const double> charges) const {
    const std::vector<double> strengths = tree_.strengths(charges);
    std::vector<double> found(tree_.size());
#pragma omp parallel for schedule(dynamic, 16) if (tree_.size() >= PointTree::least_for_threads)
    for (int i = 0; i < tree_.size(); ++i) {
        tree_.for_each_run(i, [&](int first, int end) {
            const double *x = tree_.x.data(), *y = tree_.y.data(), *z = tree_.z.data(), *q = strengths.data();
            const Vec3 own = tree_.position(i);
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int j = first; j < end; ++j) {
                const double dx = x[j] - own.x, dy = y[j] - own.y, dz = z[j] - own.z;
                sum += q[j] / std::sqrt(dx * dx + dy * dy + dz * dz);
            }
            found[i] += sum;
        });
    }
    return found;
}

std::vector<Vec3> PointSums::slopes(std::span<const double> charges) const {
    const std::vector<double> strengths = tree_.strengths(charges);
    std::vector<Vec3> found(tree_.size());
#pragma omp parallel for schedule(dynamic, 16) if (tree_.size() >= PointTree::least_for_threads)
    for (int i = 0; i < tree_.size(); ++i) {
        tree_.for_each_run(i, [&](int first, int end) {
            const double *x = tree_.x.data(), *y = tree_.y.data(), *z = tree_.z.data(), *q = strengths.data();
            const Vec3 own = tree_.position(i);
            double by_x = 0, by_y = 0, by_z = 0;
#pragma omp simd reduction(+ : by_x, by_y, by_z)
            for (int j = first; j < end; ++j) {
                const double dx = x[j] - own.x, dy = y[j] - own.y, dz = z[j] - own.z;
                const double r2 = dx * dx + dy * dy + dz * dz, pull = q[j] / (r2 * std::sqrt(r2));
                by_x += pull * dx;
                by_y += pull * dy;
                by_z += pull * dz;
            }
            found[i] += Vec3{by_x, by_y, by_z};
        });
    }
    return found;
}

}  // namespace hayate
