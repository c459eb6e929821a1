# What is timed must be compiled as it is in its own file.
set(CMAKE_UNITY_BUILD OFF)

find_package(benchmark REQUIRED)
pkg_check_modules(peers REQUIRED IMPORTED_TARGET botan-2 libcrypto libcrypto++)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
add_executable(kernel_bench ${sources})
set_target_properties(kernel_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(kernel_bench PRIVATE
  counterchain::segment benchmark::benchmark PkgConfig::peers ${CMAKE_DL_LIBS})
# Where peers.sh puts what it fetches.
target_compile_definitions(kernel_bench PRIVATE PEERS_DIR="${PROJECT_BINARY_DIR}/peers")
if(COUNTERCHAIN_X86_64)
  find_library(IPSEC_MB_LIBRARY IPSec_MB REQUIRED)
  target_link_libraries(kernel_bench PRIVATE ${IPSEC_MB_LIBRARY})
  # Its older names collide with Crypto++'s.
  target_compile_definitions(kernel_bench PRIVATE NO_COMPAT_IMB_API_053)
endif()

add_executable(engine_bench engine.cpp)
set_target_properties(engine_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(engine_bench PRIVATE counterchain::engine)

add_executable(false_alarms false_alarms.cpp)
set_target_properties(false_alarms PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(false_alarms PRIVATE counterchain::audit)

add_executable(slow_mount metadata/slow_mount/main.cpp metadata/slow_mount/pass_through.cpp)
set_target_properties(slow_mount PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Only `cluster.sh mpi` needs Open MPI, and installs it.
pkg_check_modules(open_mpi QUIET IMPORTED_TARGET ompi-c)
if(open_mpi_FOUND)
  add_executable(scatter_gather cluster/scatter_gather.cpp)
  set_target_properties(scatter_gather PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(scatter_gather PRIVATE counterchain::mode PkgConfig::open_mpi)
  target_compile_definitions(scatter_gather PRIVATE OMPI_SKIP_MPICXX)
endif()
