if(HAYATE_WITH_CUDA)
  hayate_step_sources(steps cu)
  set(kernels block_sum.cu coulomb_double.cu coulomb_single.cu exchange_double.cu exchange_gradient_double.cu
    exchange_gradient_single.cu exchange_launch.cu exchange_quads.cu exchange_single.cu grid.cu sort.cu ${steps}
    exchange_derivatives_double.cu exchange_derivatives_single.cu pairs_at_points_double.cu pairs_at_points_single.cu)
  # From version 3.31 CMake would join these into one file, which takes one core very long.
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  hayate_layer(gpu
    SOURCES ${kernels} blas.cpp coulomb_launch.cpp eigensolver.cpp gpu.cpp libraries.cpp runtime.cpp transfer.cpp
    USES hayate_derivatives hayate_scf
    PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusolver)
else()
  hayate_layer(gpu SOURCES absent.cpp USES hayate_backend)
endif()
