hayate_layer(xc
  SOURCES atomic_grid.cpp density_change.cpp functional.cpp functional_on_grid.cpp gaussian_sum.cpp grid.cpp
    grid_batch.cpp grid_plan.cpp grid_share.cpp lebedev.cpp libxc_part.cpp live_shells.cpp method_names.cpp
    model_potential.cpp partition.cpp
  USES hayate_integrals
  PRIVATE LIBXC)
