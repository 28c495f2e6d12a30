hayate_layer(derivatives
  SOURCES block_tables.cpp differenced_terms.cpp electrostatics.cpp ground_fields.cpp magnetic.cpp
    moving_density.cpp moving_fit.cpp skeleton.cpp xc_derivatives.cpp
  USES hayate_hamiltonian)
