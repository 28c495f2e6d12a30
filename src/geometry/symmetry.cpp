#include "geometry/symmetry.hpp"

#include <algorithm>

#include "chem/atom_cells.hpp"
#include "core/units.hpp"
#include "geometry/vibrations.hpp"

namespace hayate {
namespace {

/// The axes that two vectors span.
struct Triad {
    Triad(Vec3 a, Vec3 b) : x(unit(a)), z(unit(cross(a, b))), y(cross(z, x)) {}

    Vec3 x, z, y;
};

Positions centred(Positions positions, std::span<const double> masses) {
    const Vec3 centre = Inertia(positions, masses).centre;
    for (Vec3& position : positions) position -= centre;
    return positions;
}

class OperationFinder {
public:
    OperationFinder(const Positions& positions, std::span<const double> masses, double tolerance)
        : masses_(masses), tolerance_(tolerance), r_(centred(positions, masses)), cells_(r_, 2) {}

    // An operation is fixed, but for a reflection, by where it takes two atoms that are not on a line with the centre.
    std::vector<SymmetryOperation> all() && {
        const Vec3 a = std::ranges::max(r_, {}, [](Vec3 atom) { return norm(atom); });
        const Vec3 b = std::ranges::max(r_, {}, [&](Vec3 atom) { return norm(cross(a, atom)); });
        if (norm(cross(a, b)) <= tolerance_ / 2 * norm(a)) return std::move(*this).of_a_line(a);
        const Triad from(a, b);
        const Positions like_b = as_far_out_as(b);
        for (const Vec3 new_a : as_far_out_as(a)) {
            for (const Vec3 new_b : like_b) {
                if (std::abs(norm(new_a - new_b) - norm(a - b)) > 2 * tolerance_ || norm(cross(new_a, new_b)) == 0)
                    continue;
                const Triad to(new_a, new_b);
                for (const double side : {1, -1}) {
                    try_out([&](Vec3 v) {
                        return dot(v, from.x) * to.x + dot(v, from.y) * to.y + side * dot(v, from.z) * to.z;
                    });
                }
            }
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] Positions as_far_out_as(Vec3 atom) const {
        Positions shell;
        std::ranges::copy_if(r_, std::back_inserter(shell),
                             [&](Vec3 other) { return std::abs(norm(other) - norm(atom)) <= tolerance_; });
        return shell;
    }

    std::vector<SymmetryOperation> of_a_line(Vec3 along) && {
        const Vec3 axis = norm(along) > 0 ? unit(along) : Vec3{0, 0, 1};
        for (const double lengthwise : {1, -1}) {
            for (const double across : {1, -1})
                try_out([&](Vec3 v) { return across * v + (lengthwise - across) * dot(v, axis) * axis; });
        }
        return std::move(found_);
    }

    void try_out(const auto& image_of) {
        SymmetryOperation operation{{image_of(Vec3{1, 0, 0}), image_of(Vec3{0, 1, 0}), image_of(Vec3{0, 0, 1})}, {}};
        for (std::size_t atom = 0; atom < r_.size(); ++atom) {
            int partner = -1;
            cells_.view().for_each_within(operation.turned(r_[atom]), tolerance_, [&](int other, Vec3 /*position*/) {
                if (masses_[other] == masses_[atom]) partner = other;
            });
            if (partner < 0) return;
            operation.atoms.push_back(partner);
        }
        found_.push_back(std::move(operation));
    }

    std::span<const double> masses_;
    double tolerance_;
    Positions r_;  ///< from the centre of mass
    AtomCells cells_;
    std::vector<SymmetryOperation> found_;
};

}  // namespace

std::vector<SymmetryOperation> symmetry_operations(const Positions& positions, std::span<const double> masses,
                                                   double tolerance) {
    return OperationFinder(positions, masses, tolerance).all();
}

Numbers asymmetric_part(std::span<const SymmetryOperation> operations, const Numbers& displacement) {
    const std::vector<Vec3> whole = as_vectors(displacement);
    std::vector<Vec3> rest = whole;
    for (const SymmetryOperation& operation : operations) {
        for (std::size_t atom = 0; atom < whole.size(); ++atom)
            rest[operation.atoms[atom]] -= (1 / double(operations.size())) * operation.turned(whole[atom]);
    }
    return as_numbers(rest);
}

// Rotations that move no atom to another's place are a line's own turns, which do not count.
int symmetry_number(const Positions& positions, std::span<const double> masses) {
    const std::vector<SymmetryOperation> operations = symmetry_operations(positions, masses, 0.02 / angstrom_per_bohr);
    const auto keeps_atoms = [](const SymmetryOperation& operation) { return std::ranges::is_sorted(operation.atoms); };
    if (Inertia(positions, masses).moments.size() < 3) return std::ranges::all_of(operations, keeps_atoms) ? 1 : 2;
    return 1 + int(std::ranges::count_if(operations, [&](const SymmetryOperation& operation) {
               return operation.is_rotation() && !keeps_atoms(operation);
           }));
}

}  // namespace hayate
