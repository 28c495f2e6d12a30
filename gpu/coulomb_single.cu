#include "gpu/coulomb.cuh"

namespace hayate::gpu {

template void launch_coulomb(Streams&, const CoulombWork<float>&, const Census&);

}  // namespace hayate::gpu
