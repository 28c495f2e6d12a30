hayate_layer(environment
  SOURCES cavity.cpp core_integrals.cpp core_projections.cpp embedding.cpp exposed_area.cpp point_field.cpp
    reaction_field.cpp surface_equations.cpp surface_factor.cpp surface_tension.cpp
  USES hayate_grid)
