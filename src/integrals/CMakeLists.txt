hayate_layer(integrals
  SOURCES cartesian_basis.cpp census.cpp coulomb_engine.cpp coulomb_gradient.cpp coulomb_points.cpp exchange_engine.cpp
    exchange_plan.cpp far_field.cpp ket_tiles.cpp kets.cpp lattice.cpp octree.cpp packed_layout.cpp pair_list.cpp
    pair_plan.cpp primitives.cpp tile_share.cpp
  USES hayate_backend hayate_chem)
