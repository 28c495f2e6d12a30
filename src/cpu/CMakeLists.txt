# These sources are slow in themselves, and what GCC inlines in one should not depend on the others.
set(CMAKE_UNITY_BUILD OFF)

hayate_step_sources(steps cpp)
hayate_layer(cpu
  SOURCES cpu_backend.cpp cpu_block_sum.cpp cpu_exchange.cpp cpu_kernels.cpp ${steps}
  USES hayate_derivatives hayate_scf)
if(HAYATE_WITH_AVX512)
  set_source_files_properties(cpu_backend.cpp PROPERTIES COMPILE_DEFINITIONS HAYATE_WITH_AVX512)
endif()

# The SIMD loops, once for each precision and instruction set. The back end picks among them at run time.
foreach(real float double)
  foreach(width baseline widest)
    if(width STREQUAL "widest" AND NOT HAYATE_WITH_AVX512)
      continue()
    endif()
    set(loops simd_${real}_${width})
    add_library(${loops} OBJECT coulomb_loops.cpp exchange_by_tables.cpp exchange_derivative_loops.cpp
      exchange_loops.cpp grid_loops.cpp pair_point_loops.cpp)
    target_compile_definitions(${loops} PRIVATE HAYATE_REAL=${real})
    # The kernels are unrolled already, and -O3 only doubles the time to compile them. At a sanitized build's -O1
    # they would fuse fewer multiplications, and round more than in a release.
    target_compile_options(${loops} PRIVATE -O2 $<$<STREQUAL:${width},widest>:-march=x86-64-v4>)
    if(HAYATE_SANITIZE)
      # These checks would keep every temporary of an inlined kernel in memory, and a file would take half an hour.
      target_compile_options(${loops} PRIVATE -fno-sanitize-address-use-after-scope
        -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr,nonnull-attribute)
    endif()
    target_include_directories(${loops} PRIVATE $<TARGET_PROPERTY:hayate_cpu,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${loops} PRIVATE OpenMP::OpenMP_CXX)
    target_sources(hayate_cpu PRIVATE $<TARGET_OBJECTS:${loops}>)
  endforeach()
endforeach()
