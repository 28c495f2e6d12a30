hayate_layer(geometry
  SOURCES band_matrix.cpp connectivity.cpp constraints.cpp frame.cpp hessian.cpp internal.cpp linear.cpp optimiser.cpp
    reaction_path.cpp stationary_point.cpp symmetry.cpp thermochemistry.cpp vibrations.cpp
  USES hayate_chem)
