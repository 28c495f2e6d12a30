hayate_layer(derivatives
  SOURCES block_tables.cpp differenced_terms.cpp electrostatics.cpp ground_fields.cpp magnetic.cpp skeleton.cpp
    xc_derivatives.cpp
  USES hayate_hamiltonian)
