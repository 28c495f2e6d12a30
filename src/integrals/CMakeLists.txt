hayate_layer(integrals
  SOURCES pair_counts.cpp pair_list.cpp pair_plan.cpp primitives.cpp segments.cpp tile_share.cpp coulomb/contraction.cpp
    coulomb/coulomb_engine.cpp coulomb/coulomb_operator.cpp coulomb/far_field.cpp coulomb/ket_halo.cpp coulomb/kets.cpp
    coulomb/lattice.cpp coulomb/loaded_octree.cpp coulomb/octree.cpp coulomb/tree_halos.cpp
    coulomb/site_engine.cpp coulomb/site_list.cpp coulomb/site_sums.cpp exchange/cartesian_basis.cpp
    exchange/exchange_engine.cpp exchange/exchange_plan.cpp exchange/exchange_region.cpp exchange/ket_tiles.cpp
    exchange/number_lists.cpp exchange/reach_tables.cpp fitting/auxiliary_basis.cpp
    fitting/density_factor.cpp fitting/fit.cpp fitting/fitted_coulomb.cpp fitting/fitted_exchange.cpp
    fitting/fitted_tensor.cpp fitting/half_transform.cpp fitting/metric.cpp fitting/three_centre.cpp
  USES hayate_linalg)
