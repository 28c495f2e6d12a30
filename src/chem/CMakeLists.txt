hayate_layer(chem
  SOURCES atom_cells.cpp basis.cpp element_data.cpp elements.cpp molecule.cpp
  USES hayate_kernels)
