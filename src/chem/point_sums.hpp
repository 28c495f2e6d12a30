// The potentials of point charges on one another, on the host, by the fast multipole method. All ranks make the moments
// of all boxes, and each the potentials at its own points, so they exchange nothing.
#pragma once

#include "chem/harmonic_series.hpp"
#include "chem/point_tree.hpp"

namespace hayate {

class PointSums {
public:
    /// Added to every squared distance, so that points at one place give finite sums.
    static constexpr double least_squared_distance = 1e-100;

    /// By point, and zero at other ranks' points.
    struct Field {
        std::vector<double> potentials;  ///< V_i = Σ_{j ≠ i} q_j / r_ij
        std::vector<Vec3> slopes;        ///< of V_i by its own position, if they were asked for
    };

    /// Each further order of the expansions divides the error by two or more. The share must outlive this.
    PointSums(std::span<const Vec3> positions, const AtomShare& share, int order);

    [[nodiscard]] Field field(std::span<const double> charges, bool with_slopes = false) const;

    /// This rank's work.
    struct Work {
        double pairs = 0, translations = 0;
    };
    [[nodiscard]] Work work() const;

private:
    struct FarBox {
        int source, order;
    };
    /// What acts on a box, beyond that which acts on its parent. Only a leaf has near points.
    struct Sources {
        std::vector<FarBox> far;
        std::vector<PointTree::Run> near;
    };

    /// Fewer points are faster pair by pair.
    [[nodiscard]] bool has_multipoles() const { return std::ssize(share_.order) >= 300 * order_; }
    /// This rank's points in a box.
    [[nodiscard]] PointTree::Run own_part(int box) const;
    [[nodiscard]] std::vector<Vec3> positions_in(PointTree::Run run) const;
    void link(int target, int source);
    /// By box, for charges by place.
    [[nodiscard]] std::vector<HarmonicSeries> moments_of(std::span<const double> charges) const;
    [[nodiscard]] std::vector<HarmonicSeries> local_expansions(const std::vector<HarmonicSeries>& moments) const;

    const AtomShare& share_;
    PointTree tree_;
    int order_;
    std::vector<int> levels_{0, 1};  ///< each one's first box, and one more
    std::vector<Sources> sources_;   ///< by box
};

}  // namespace hayate
