cmake_minimum_required(VERSION 3.24)
project(pack_ply LANGUAGES CXX)

add_subdirectory(../.. splatpack EXCLUDE_FROM_ALL)

add_executable(pack_ply pack_ply.cpp)
target_link_libraries(pack_ply PRIVATE splatpack::core)
