hayate_layer(linalg
  SOURCES block_owners.cpp block_summary.cpp blocking.cpp factor_lines.cpp halo.cpp krylov.cpp matrix_distribution.cpp
    packed_bands.cpp packed_halo.cpp packed_layout.cpp packed_matrix.cpp packing.cpp products.cpp sparse_algebra.cpp
    sparse_map.cpp sparse_matrix.cpp sparse_packing.cpp spectrum_ends.cpp stored_blocks.cpp value_halo.cpp
  USES hayate_backend hayate_chem)
