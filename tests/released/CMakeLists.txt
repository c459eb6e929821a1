cmake_minimum_required(VERSION 3.25)
project(released LANGUAGES CXX)

find_package(counterchain REQUIRED)
add_executable(headers headers.cpp)
target_link_libraries(headers PRIVATE counterchain::core)
