hayate_layer(properties
  SOURCES basic_properties.cpp counterpoise.cpp energy_gradient.cpp hirshfeld.cpp nuclear_hessian.cpp
    polarizability.cpp polarizability_slopes.cpp populations.cpp relaxation.cpp sampling.cpp shieldings.cpp
    sparse_populations.cpp spin_properties.cpp
  USES hayate_derivatives hayate_scf)
