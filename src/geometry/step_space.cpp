#include "geometry/step_space.hpp"

namespace hayate {

StepSpace::StepSpace(const Frame& frame, const Numbers& weights, const InternalHessian& hessian, Numbers gradient)
    : frame_(frame), weights_(weights), hessian_(frame.stiffness(hessian)), gradient_(std::move(gradient)) {}

bool StepSpace::extend(double shift, double tolerance) {
    constexpr double roughly = 1e-3;
    // Under this, a shift hardly changes the model Hessian.
    constexpr double softest = 1e-3;
    constexpr std::size_t most_modes = 40;
    const Stiffness shifted = hessian_.shifted(shift, weights_);
    if (!multigrid_ || std::abs(std::log((shift + softest) / (shift_of_multigrid_ + softest))) > 1) {
        multigrid_.reset();
        multigrid_ = shifted.multigrid();
        shift_of_multigrid_ = shift;
    }
    Numbers step(gradient_.size());
    for (std::size_t k = 0; k < modes_.values.size(); ++k)
        step -= dot(modes_.vectors[k], gradient_) / (modes_.values[k] + shift) * modes_.vectors[k];
    const Numbers lack = shifted.solve(-gradient_ / (1 + shift) - shifted.times(step), *multigrid_, roughly);
    const bool is_new = add(lack);
    if (modes_.values.empty()) modes_ = {{step}, {1}};  // there is no force at all
    return !is_new || length(lack) < tolerance * length(step) || modes_.values.size() >= most_modes;
}

// H is diagonal in the modes so far, so the new direction only borders it.
bool StepSpace::add(Numbers direction) {
    constexpr double nothing_left = 1e-8;
    const double whole = length(direction);
    const std::size_t known = modes_.values.size();
    for (int pass = 0; pass < 2 && known > 0; ++pass)
        direction -= modes_.combined(modes_.slopes(frame_.metric_times(direction)));
    const double rest = length(direction);
    if (!(rest > nothing_left * whole)) return false;
    const Numbers border = modes_.slopes(hessian_.times(modes_.vectors.emplace_back(direction / rest)));
    Square reduced(known + 1);
    for (std::size_t k = 0; k < known; ++k) reduced(k, k) = modes_.values[k];
    for (std::size_t k = 0; k <= known; ++k) reduced(k, known) = reduced(known, k) = border[k];
    const OneThread reproducibly;
    Modes found = Modes::of(Eigenvectors(reduced));
    for (Numbers& vector : found.vectors) vector = modes_.combined(vector);
    modes_ = std::move(found);
    return true;
}

}  // namespace hayate
