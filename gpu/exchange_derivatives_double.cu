#include "gpu/exchange_derivatives.cuh"

namespace hayate::gpu {

template void launch_derivatives(cudaStream_t, const ExchangeWork<double>&, const ExchangeDerivatives&, int, int);

}  // namespace hayate::gpu
