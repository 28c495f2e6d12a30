# Nothing is downloaded. Libraries are looked for in the system's places and under CMAKE_PREFIX_PATH.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LAPACK REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# hayate_import(NAME) makes the target NAME from the cache entries NAME_LIBRARY and NAME_INCLUDE_DIR.
function(hayate_import name)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY})
  target_include_directories(${name} INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

find_library(LIBXC_LIBRARY xc REQUIRED)
find_path(LIBXC_INCLUDE_DIR xc.h REQUIRED)
hayate_import(LIBXC)

find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack scalapack-mpich REQUIRED)
hayate_import(SCALAPACK)

if(HAYATE_WITH_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  find_library(NCCL_LIBRARY nccl HINTS ENV NCCL_ROOT ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ENV NCCL_ROOT ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
  if(NCCL_LIBRARY AND NCCL_INCLUDE_DIR)
    hayate_import(NCCL)
  else()
    message(WARNING "NCCL was not found, so GPUs will sum through MPI. Set NCCL_ROOT in the environment to use it.")
  endif()
endif()
