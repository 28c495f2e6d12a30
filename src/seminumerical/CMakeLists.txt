hayate_layer(seminumerical SOURCES grid_exchange.cpp pair_tiles.cpp patch_batch.cpp patch_plan.cpp
  USES hayate_grid)
