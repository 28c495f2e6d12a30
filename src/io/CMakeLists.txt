# Each file of data/basis becomes a raw string literal, which compiles in no time and needs no tool but CMake.
file(GLOB basis_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/basis/*.nw)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${basis_files})
set(basis_literals "")
foreach(basis_file IN LISTS basis_files)
  file(READ ${basis_file} text)
  string(APPEND basis_literals "R\"nwchem(${text})nwchem\"sv,\n")
endforeach()
set(bundled_basis ${CMAKE_CURRENT_BINARY_DIR}/bundled_basis.cpp)
configure_file(basis/bundled_basis.cpp.in ${bundled_basis} @ONLY)
set_source_files_properties(${bundled_basis} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

hayate_layer(io
  SOURCES error_cells.cpp file_lock.cpp input_file.cpp output_file.cpp text_file.cpp
    basis/auxiliary_sets.cpp basis/basis_file.cpp basis/basis_library.cpp basis/gaussian_basis.cpp
    basis/nwchem_basis.cpp basis/pople_basis.cpp ${bundled_basis}
    gaussian/gaussian_input.cpp gaussian/gaussian_molecule.cpp gaussian/gaussian_route.cpp
    gaussian/gaussian_solvent.cpp gaussian/mod_redundant.cpp gaussian/route_syntax.cpp
    structures/atom_lines.cpp structures/atom_lists.cpp structures/charge_and_spin.cpp
    structures/connection_table.cpp structures/missing_hydrogens.cpp structures/pdb.cpp structures/point_charges.cpp
    structures/qcschema_input.cpp structures/sdf.cpp structures/xyz.cpp structures/xyz_comment.cpp
    results/cube.cpp results/fchk_reader.cpp results/fchk_writer.cpp results/function_order.cpp results/molden.cpp results/spectrum.cpp
  USES hayate_options
  PRIVATE ICU::uc nlohmann_json::nlohmann_json)
