hayate_layer(chem
  SOURCES basis.cpp elements.cpp harmonics.cpp molecule.cpp
  USES hayate_core)
