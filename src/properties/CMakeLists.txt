hayate_layer(properties
  SOURCES counterpoise.cpp hirshfeld.cpp populations.cpp sampling.cpp
  USES hayate_scf)
