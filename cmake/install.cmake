# What cmake --install puts under a prefix, and the tarball that CPack makes of it. The prefix may be moved.
include(CMakePackageConfigHelpers)

set(private_libraries ${CMAKE_INSTALL_LIBDIR}/hayate)
set(shared_files ${CMAKE_INSTALL_DATADIR}/hayate)
set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/Hayate)

# Libraries from modules are found where they were, without the modules.
cmake_path(RELATIVE_PATH private_libraries BASE_DIRECTORY ${CMAKE_INSTALL_BINDIR} OUTPUT_VARIABLE from_program)
set_property(TARGET hayate APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_program})
set_property(TARGET hayate_library APPEND PROPERTY INSTALL_RPATH $ORIGIN/hayate)
set_target_properties(hayate hayate_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS hayate)
install(TARGETS hayate_library EXPORT Hayate)
install(DIRECTORY library/hayate TYPE INCLUDE)
install(EXPORT Hayate NAMESPACE Hayate:: FILE HayateConfig.cmake DESTINATION ${package_files})
write_basic_package_version_file(HayateConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/HayateConfigVersion.cmake DESTINATION ${package_files})

# Those that scripts/common.sh has put into the build folder come along.
set(carried "")
foreach(library cublas cublasLt cusolver cusparse nvJitLink nccl)
  file(GLOB files ${PROJECT_BINARY_DIR}/cuda/lib/lib${library}.so.* ${PROJECT_BINARY_DIR}/cuda/targets/*/lib/lib${library}.so.*)
  list(APPEND carried ${files})
endforeach()
install(FILES ${carried} DESTINATION ${private_libraries})

install(FILES README.md LICENSE CITATION.cff DESTINATION ${shared_files})
install(FILES data/basis/README.md DESTINATION ${shared_files}/data/basis)
install(FILES data/solvents.inc DESTINATION ${shared_files}/data)
install(DIRECTORY library/hayate DESTINATION ${shared_files}/library)  # the manual links to it
install(DIRECTORY docs examples inputs jobscripts DESTINATION ${shared_files} USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE)
configure_file(cmake/modulefile.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION modulefiles/hayate RENAME ${PROJECT_VERSION})

set(flavour cpu)
if(HAYATE_WITH_CUDA)
  set(flavour cuda${CUDAToolkit_VERSION_MAJOR})
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME hayate-${PROJECT_VERSION}-${flavour}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
