cmake_minimum_required(VERSION 3.25)
project(counterchain VERSION 0.1.0 DESCRIPTION "Parallel encryption with Counter Chain"
        LANGUAGES CXX)

option(COUNTERCHAIN_TESTS "Build the tests" OFF)
option(COUNTERCHAIN_BENCHMARKS "Build the benchmarks, which need the peer libraries" OFF)
option(COUNTERCHAIN_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(worker)
add_subdirectory(coordinator)
enable_testing()
add_subdirectory(tests)
include(cmake/Packaging.cmake)
