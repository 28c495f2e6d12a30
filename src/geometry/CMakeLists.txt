hayate_layer(geometry
  SOURCES connectivity.cpp constraints.cpp coupling_matrix.cpp equivalent_nuclei.cpp frame.cpp hessian.cpp
    internal.cpp linear.cpp multigrid.cpp optimiser.cpp penalty.cpp reaction_path.cpp stationary_point.cpp
    step_space.cpp stiffness.cpp symmetry.cpp thermochemistry.cpp unreached_atoms.cpp vibrations.cpp wilson_matrix.cpp
  USES hayate_chem)
