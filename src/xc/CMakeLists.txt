hayate_layer(xc
  SOURCES dispersion.cpp functional.cpp functional_on_grid.cpp grid_share.cpp libxc_part.cpp method_names.cpp
    vv10_level.cpp vv10_mesh.cpp vv10_sum.cpp
    model_potential.cpp dispersion/c6.cpp dispersion/coordination.cpp dispersion/d2.cpp dispersion/eeq.cpp
    dispersion/fits.cpp dispersion/grimme.cpp dispersion/parameters.cpp dispersion/proxy_tree.cpp
    dispersion/slater_overlap.cpp dispersion/triples.cpp dispersion/vecchia_factor.cpp gcp.cpp
  USES hayate_grid
  PRIVATE LIBXC)
