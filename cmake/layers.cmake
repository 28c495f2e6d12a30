# hayate_layer(NAME [SOURCES file...] [USES layer-or-library...] [PRIVATE library...])
#
# Makes the current folder the library hayate_NAME, whose headers are included as "NAME/file.hpp". Each layer has an
# include root of its own, so a header of a layer that is not under USES is not found.
function(hayate_layer name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  if(arg_SOURCES)
    add_library(hayate_${name} STATIC ${arg_SOURCES})
    target_include_directories(hayate_${name} PUBLIC ${root})
    target_link_libraries(hayate_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  else()
    add_library(hayate_${name} INTERFACE)
    target_include_directories(hayate_${name} INTERFACE ${root})
    target_link_libraries(hayate_${name} INTERFACE ${arg_USES})
  endif()
endfunction()
