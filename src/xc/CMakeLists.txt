hayate_layer(xc
  SOURCES atomic_grid.cpp functional.cpp grid.cpp grid_plan.cpp lebedev.cpp live_shells.cpp model_potential.cpp
  USES hayate_integrals
  PRIVATE LIBXC)
