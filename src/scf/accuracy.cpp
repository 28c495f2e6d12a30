#include "scf/accuracy.hpp"

#include <algorithm>
#include <cstdlib>

namespace hayate {
namespace {
double knob(const char* name, double fallback) {
    const char* v = std::getenv(name);
    return v ? std::atof(v) : fallback;
}
}  // namespace

Accuracy::Accuracy(const AccuracyRequest& request, double least_overlap) : grid(request.precision) {
    const double scale = std::min(1.0, least_overlap / knob("WELL", 1e-4));
    change = {request.coulomb_skip.value_or(knob("SKIP", 1e-10) * scale),
              request.coulomb_double.value_or(knob("DBL", 1e-3) * scale)};
    atoms = {knob("ASKIP", 1e-12) * scale, knob("ADBL", 1e-5) * scale};
    if (least_overlap < knob("ILL", 1e-5) || knob("XCD", 0) > 0) grid = Precision::double_only;
    if (request.precision == Precision::double_only || knob("JD", 0) > 0) change.double_above = atoms.double_above = 0;
}

}  // namespace hayate
