#include "core/errors.hpp"
#include "xc/dispersion_libraries.hpp"

namespace hayate {

bool built_with_dispersion() { return false; }
bool library_has_fit(DispersionChoice /*choice*/, const std::string& /*fit*/) { return false; }

double library_energy(DispersionChoice /*choice*/, const std::string& /*fit*/, const Molecule& /*molecule*/,
                      std::span<Vec3> /*gradient*/) {
    throw MachineError("this build has no dispersion libraries");
}

}  // namespace hayate
