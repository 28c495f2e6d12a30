hayate_layer(chem
  SOURCES basis.cpp elements.cpp molecule.cpp
  USES hayate_kernels)
