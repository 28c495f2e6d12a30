// Second-order spectral projection, SP2: Niklasson, Phys. Rev. B 66, 155115 (2002). X starts as the matrix with its
// spectrum reversed and scaled to lie from 0 to 1. Both
//
//     X ← (α X + 1 - α)²   and   X ← 2 α X - α² X²
//
// keep it there. With α = 1 they also keep its order. The first lowers the trace and the second raises it, and taking
// the one that leads towards the number of electrons draws the occupied levels to 1, and the others to 0.
//
// A larger α folds the levels beyond a window back onto themselves, and opens the gap faster: Rubensson, J. Chem.
// Theory Comput. 7, 1233 (2011). The result is right if the window's two ends still go to 1 and to 0.
#include "scf/sp2.hpp"

#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "linalg/spectrum_ends.hpp"

namespace hayate {
namespace {

/// With tr(X - X²) under this, every eigenvalue has chosen its side.
constexpr double separated = 0.2;
/// While the occupations are so far from 1 and 0 on average, the ends of the bands are far above the truncation.
constexpr double least_mean_lack = 1e-3;
/// Folding gains little once the window's ends are this near to 0 and 1.
constexpr double folded = 0.01;
/// Far more than any resolution takes.
constexpr int most_steps = 200;

/// x ← square x² + linear x + constant
struct Step {
    double square, linear, constant;

    [[nodiscard]] static Step lowering(double alpha = 1) {
        return {alpha * alpha, 2 * alpha * (1 - alpha), (1 - alpha) * (1 - alpha)};
    }
    [[nodiscard]] static Step raising(double alpha = 1) { return {-alpha * alpha, 2 * alpha, 0}; }
};

/// The steps so far, as a function from a level's energy to its occupation. It falls steadily within the window.
class Occupation {
public:
    Occupation(LevelPair spectrum, LevelPair window) : window_(window) {
        const double width = spectrum.lumo - spectrum.homo;
        steps_.push_back({0, -1 / width, spectrum.lumo / width});
    }

    void add(Step step) { steps_.push_back(step); }
    [[nodiscard]] Step first() const { return steps_.front(); }
    [[nodiscard]] int steps() const { return int(steps_.size()) - 1; }

    /// The most that a level under the window lacks, and that one over it holds.
    [[nodiscard]] double lack() const { return 1 - of(window_.homo); }
    [[nodiscard]] double surplus() const { return of(window_.lumo); }
    [[nodiscard]] bool is_folding() const { return std::max(lack(), surplus()) > folded; }

    [[nodiscard]] double energy_at(double occupation) const {
        LevelPair range = window_;
        for (int halving = 0; halving < 50; ++halving) {
            const double middle = std::midpoint(range.homo, range.lumo);
            (of(middle) > occupation ? range.homo : range.lumo) = middle;
        }
        return range.homo;
    }
    /// Four times the temperature of a Fermi function that is as steep.
    [[nodiscard]] double resolution() const { return energy_at(0.12) - energy_at(0.88); }
    /// At the Fermi level, per hartree.
    [[nodiscard]] double slope() const {
        constexpr double step = 1e-4;
        const double fermi = energy_at(0.5);
        return (of(fermi - step) - of(fermi + step)) / (2 * step);
    }

private:
    [[nodiscard]] double of(double x) const {
        for (const auto& [square, linear, constant] : steps_) x = (square * x + linear) * x + constant;
        return x;
    }

    LevelPair window_;
    std::vector<Step> steps_;
};

class Sp2 {
public:
    Sp2(const SparseMatrix& matrix, const ProjectionRequest& request, LevelPair spectrum, LevelPair window)
        : request_(request), occupation_(spectrum, window), of_witness_(occupation_) {
        const Step first = occupation_.first();
        x_ = shifted({first.linear, matrix}, first.constant, truncation());
        measure();
    }

    /// Nothing if the window has missed the HOMO or the LUMO.
    std::optional<Projection> run() && {
        for (bool folds = true; occupation_.steps() == 0 || !is_separated();) {
            folds = folds && occupation_.is_folding();
            if (!folds && std::abs(excess_) < defect_ && occupation_.resolution() < request_.resolution)
                return smeared();
            // The occupied levels lack (defect - excess) / 2 or more, and the others hold (defect + excess) / 2.
            const bool shows_both_bands = defect_ - std::abs(excess_) > 2 * least_mean_lack * request_.occupied;
            const bool is_witness = shows_both_bands || occupation_.steps() == 0;
            if (is_witness) of_witness_ = occupation_;
            const SparseMatrix last = take(folds ? folding_step() : excess_ > 0 ? Step::lowering() : Step::raising());
            if (is_witness) witness_ = truncated(last, request_.truncation);
        }
        polish();
        return occupation_.is_folding() ? std::nullopt : with_frontier();
    }

private:
    /// Returns the matrix that it replaces.
    SparseMatrix take(Step step) {
        occupation_.add(step);
        SparseMatrix last = std::exchange(x_, product_plus({step.square, x_}, x_, {step.linear, x_}, step.constant,
                                                           Storage::symmetric, truncation()));
        measure();
        if (occupation_.steps() > most_steps || defect_ < -x_.blocking().functions())
            throw MachineError("the purification of the density has diverged: use --density-solver diagonalisation");
        return last;
    }

    /// An error in X turns the occupied levels into the others by more while their occupations are still alike.
    [[nodiscard]] Truncation truncation() const {
        return request_.truncation.times(std::clamp(std::sqrt(std::abs(occupation_.slope())), 0.05, 1.0));
    }

    void measure() {
        const double trace = x_.trace();
        excess_ = trace - request_.occupied;
        defect_ = trace - std::pow(x_.norm(), 2);
    }

    [[nodiscard]] bool is_separated() const { return defect_ < separated && std::abs(excess_) < 0.5; }

    /// It gives 0 and the window's end the same image, or 1 and its other end.
    [[nodiscard]] Step folding_step() const {
        const double lack = occupation_.lack(), surplus = occupation_.surplus();
        return surplus > lack ? Step::lowering(2 / (2 - surplus)) : Step::raising(2 / (2 - lack));
    }

    // One step of each kind takes tr(X - X²) from d to under 4.41 d²: Kruchinina, Rudberg and Rubensson, J. Chem.
    // Theory Comput. 12, 5788 (2016). Truncation soon hides that in the measured trace, so the bound ends it.
    void polish() {
        const double enough = request_.truncation.of_eigenvalues() * request_.occupied;
        for (double bound = separated; bound > enough;) {
            bound = 4.41 * std::pow(std::min(bound, std::abs(defect_)), 2);
            const bool lowers_first = excess_ > 0;
            take(lowers_first ? Step::lowering() : Step::raising());
            take(lowers_first ? Step::raising() : Step::lowering());
        }
    }

    /// X + λ (X - X²) has the right trace.
    std::optional<Projection> smeared() {
        if (occupation_.is_folding()) return std::nullopt;
        const double lambda = -excess_ / defect_;
        take({-lambda, 1 + lambda, 0});
        const double fermi = occupation_.energy_at(0.5);
        return Projection{std::move(x_), {fermi, fermi}, defect_};
    }

    // In any X - P, the HOMO has the lowest eigenvalue and the LUMO the highest, unless they have been folded. In a
    // late one, both stand far out from their bands.
    std::optional<Projection> with_frontier() {
        witness_ = sum({1, witness_}, {-1, x_}, 0, request_.truncation);
        auto [homo, lumo] = spectrum_ends(witness_, request_.level_tolerance, 200);
        witness_ = {};
        constexpr double clearly = 1.01;
        if (-homo.value < clearly * of_witness_.lack() || lumo.value < clearly * of_witness_.surplus())
            return std::nullopt;
        // No later step mends what the result's own rounding does, so that counts in first order.
        constexpr double final_share = 0.3;
        return Projection{truncated(x_, request_.truncation.times(final_share)),
                          {of_witness_.energy_at(1 + homo.value), of_witness_.energy_at(lumo.value)},
                          0,
                          std::move(homo.vector),
                          std::move(lumo.vector)};
    }

    const ProjectionRequest& request_;
    Occupation occupation_, of_witness_;
    SparseMatrix x_;
    double excess_ = 0, defect_ = 0;  ///< of X's trace over the electrons, and over the trace of X²
    SparseMatrix witness_;            ///< the last X that shows both bands
};

/// Outwards, to a scale on which it stays the same as an SCF converges. Then so do the steps, and what they truncate.
LevelPair rounded(LevelPair range, double unit) {
    return {unit * std::floor(range.homo / unit), unit * std::ceil(range.lumo / unit)};
}

LevelPair spectrum_of(const SparseMatrix& matrix) {
    const auto [lowest, highest] = spectrum_ends(matrix, 0.01, 40);
    const double margin = 0.03 * (highest.value - lowest.value) + 0.02;
    return rounded({lowest.value - lowest.residual - margin, highest.value + highest.residual + margin}, 0.25);
}

}  // namespace

Projection project_on_lowest(const std::function<SparseMatrix()>& make_matrix, ProjectionRequest request) {
    for (std::optional<LevelPair> guess = request.window;; guess.reset()) {
        SparseMatrix matrix = make_matrix();
        const LevelPair spectrum = spectrum_of(matrix), wanted = rounded(guess.value_or(spectrum), 1.0 / 64);
        const LevelPair window{std::max(wanted.homo, spectrum.homo), std::min(wanted.lumo, spectrum.lumo)};
        if (window.homo >= window.lumo) continue;
        Sp2 sp2(matrix, request, spectrum, window);
        matrix = {};
        std::optional<Projection> found = std::move(sp2).run();
        if (found || !guess) return std::move(found).value();
    }
}

}  // namespace hayate
