add_executable(step_errors step_errors.cpp)
target_link_libraries(step_errors PRIVATE hayate_app)
