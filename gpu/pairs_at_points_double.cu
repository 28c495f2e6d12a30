#include "gpu/pairs_at_points.cuh"

namespace hayate::gpu {

template void launch_pairs_at_points(Streams&, const PairWork<double>&);

}  // namespace hayate::gpu
