# Each subject's list of steps, and the header that has their bodies. A back end compiles each list in a file of its own,
# so that editing one subject's kernels rebuilds no other's.
set(step_lists
  MatrixStep=backend/steps.hpp
  BlockStep=linalg/steps.hpp
  OneElectronStep=integrals/one_electron/steps.hpp
  CoulombStep=integrals/coulomb/steps.hpp
  ExchangeStep=integrals/exchange/steps.hpp
  FitStep=integrals/fitting/steps.hpp
  GridStep=grid/steps.hpp
  PatchStep=seminumerical/steps.hpp
  XcStep=xc/kernels/functional_bodies.hpp
  SurfaceStep=environment/steps.hpp
  NuclearStep=derivatives/nuclear_steps.hpp
  MagneticStep=derivatives/magnetic_steps.hpp
  RotationStep=response/steps.hpp
  OrbitalStep=scf/steps.hpp)

# hayate_step_sources(VARIABLE EXTENSION) makes those files from the current folder's steps.EXTENSION.in.
function(hayate_step_sources variable extension)
  foreach(entry IN LISTS step_lists)
    string(REPLACE "=" ";" entry ${entry})
    list(POP_FRONT entry type header)
    configure_file(steps.${extension}.in ${type}.${extension} @ONLY)
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${type}.${extension})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()
