hayate_layer(app
  SOURCES command_line.cpp job_farm.cpp job_list.cpp json_lines.cpp launch.cpp rerun.cpp result_files.cpp self_test.cpp
          server.cpp signals.cpp
  USES hayate_driver
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(hayate main.cpp)
target_link_libraries(hayate PRIVATE hayate_app)
set_target_properties(hayate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
