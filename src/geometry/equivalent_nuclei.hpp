// The nuclei that give one NMR signal, since the molecule's symmetry or its fast motions exchange them.
#pragma once

#include "chem/molecule.hpp"

namespace hayate {

/// For each atom, the lowest that is equivalent to it. Two atoms are if marking either gives the same molecule or its
/// mirror image, whatever the conformation. Single bonds turn, rings flip and amines invert. Double bonds, amides and
/// stereocentres stay as they are, so diastereotopic nuclei differ. A ghost atom stands alone.
[[nodiscard]] std::vector<int> equivalent_nuclei(const Molecule& molecule);

}  // namespace hayate
