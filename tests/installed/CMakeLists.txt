cmake_minimum_required(VERSION 3.25)
project(installed LANGUAGES CXX)

find_package(counterchain REQUIRED)
add_executable(core core.cpp)
target_link_libraries(core PRIVATE counterchain::core)
