hayate_layer(xc
  SOURCES atomic_grid.cpp density_change.cpp dispersion.cpp functional.cpp functional_on_grid.cpp gaussian_sum.cpp
    grid.cpp grid_batch.cpp grid_plan.cpp grid_share.cpp lebedev.cpp libxc_part.cpp live_shells.cpp method_names.cpp
    model_potential.cpp partition.cpp
  USES hayate_integrals
  PRIVATE LIBXC)
if(TARGET DFTD3 AND TARGET DFTD4)
  target_sources(hayate_xc PRIVATE dispersion_libraries.cpp)
  target_link_libraries(hayate_xc PRIVATE DFTD3 DFTD4)
else()
  target_sources(hayate_xc PRIVATE dispersion_absent.cpp)
endif()
