# cmake -S . -B build -DCMAKE_PREFIX_PATH=HAYATE_PREFIX && cmake --build build && build/water
cmake_minimum_required(VERSION 3.22...3.31)
project(Water LANGUAGES CXX)

find_package(Hayate 0.1 REQUIRED)
add_executable(water water.cpp)
target_link_libraries(water PRIVATE Hayate::hayate)
