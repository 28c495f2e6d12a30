# Nothing is downloaded. Libraries are looked for in the system's places and under CMAKE_PREFIX_PATH.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LAPACK REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# hayate_find_library(NAME HEADER-or-"" LIBRARY...) makes the target NAME from NAME_LIBRARY and NAME_INCLUDE_DIR.
function(hayate_find_library name header)
  find_library(${name}_LIBRARY NAMES ${ARGN} HINTS ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY})
  if(header)
    find_path(${name}_INCLUDE_DIR ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} REQUIRED)
    target_include_directories(${name} INTERFACE ${${name}_INCLUDE_DIR})
  endif()
endfunction()

hayate_find_library(LIBXC xc.h xc)
hayate_find_library(SCALAPACK "" scalapack-openmpi scalapack scalapack-mpich)

if(HAYATE_WITH_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  hayate_find_library(NCCL nccl.h nccl)
endif()
