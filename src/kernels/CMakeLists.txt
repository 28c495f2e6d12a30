set(tables ${CMAKE_CURRENT_BINARY_DIR}/tables.cpp)
hayate_layer(kernels SOURCES ${tables} USES hayate_core)

add_executable(make_tables ${PROJECT_SOURCE_DIR}/tools/make_tables.cpp)
target_include_directories(make_tables PRIVATE $<TARGET_PROPERTY:hayate_kernels,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(make_tables PRIVATE hayate_core)
add_custom_command(OUTPUT ${tables} COMMAND make_tables ${tables} DEPENDS make_tables
  COMMENT "Tabulating Boys functions and Rys quadratures")
set_source_files_properties(${tables} PROPERTIES COMPILE_OPTIONS -Wno-missing-braces)
