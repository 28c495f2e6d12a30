// cuBLAS and cuSOLVER load each family of their kernels at its first use, which takes up to 90 ms.
#pragma once

namespace hayate::gpu {

/// Loads the families that most jobs use, side by side. That takes less than half of their sum.
void load_libraries(int card);

}  // namespace hayate::gpu
