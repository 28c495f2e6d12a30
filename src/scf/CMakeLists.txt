hayate_layer(scf
  SOURCES build_need.cpp correlation.cpp cycles.cpp diagonalisation.cpp diis.cpp driver.cpp ediis.cpp footprint.cpp
    exchange_range.cpp frontier.cpp frozen_core.cpp iteration.cpp model_hessian.cpp newton.cpp orbital_rotations.cpp progress.cpp
    projection.cpp purification.cpp rotation.cpp smearing.cpp solution.cpp sp2.cpp sparse_model_hessian.cpp spurious_levels.cpp stability.cpp
    rough_builds.cpp rounded_vector.cpp linear_response.cpp
  USES hayate_response)
