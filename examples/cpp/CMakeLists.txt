cmake_minimum_required(VERSION 3.24)
project(shrink LANGUAGES CXX)

find_package(splatpack REQUIRED)

add_executable(shrink shrink.cpp)
target_link_libraries(shrink PRIVATE splatpack::splatpack)
