# Built by peers.sh against an earlier release, which it has installed.
cmake_minimum_required(VERSION 3.25)
project(earlier LANGUAGES CXX)

find_package(counterchain REQUIRED)
add_library(earlier MODULE earlier.cpp)
target_link_libraries(earlier PRIVATE counterchain::core)
