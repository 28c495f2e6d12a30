hayate_layer(integrals
  SOURCES coulomb_engine.cpp packed_layout.cpp pair_list.cpp pair_plan.cpp primitives.cpp
  USES hayate_backend hayate_chem)
