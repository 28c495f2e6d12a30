hayate_layer(hamiltonian
  SOURCES accuracy.cpp balance.cpp coulomb_term.cpp exchange_term.cpp fitted_exchange_term.cpp fitting.cpp free_atom.cpp
    halo_term.cpp hamiltonian.cpp inverse_factor.cpp kohn_sham_model.cpp orthogonaliser.cpp promolecule.cpp solvent_term.cpp terms.cpp
    seminumerical_exchange_term.cpp stand_ins.cpp vv10_term.cpp xc_term.cpp
  USES hayate_correlation hayate_environment hayate_seminumerical hayate_xc)
