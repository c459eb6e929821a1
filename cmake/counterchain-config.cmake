# Gives counterchain::core. With COMPONENTS engine, also counterchain::engine, which needs ZeroMQ
# and zstd.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(PkgConfig)
pkg_check_modules(gcrypt REQUIRED QUIET IMPORTED_TARGET libgcrypt>=1.10)
pkg_check_modules(sodium REQUIRED QUIET IMPORTED_TARGET libsodium)
pkg_check_modules(protobuf_lite REQUIRED QUIET IMPORTED_TARGET protobuf-lite)

include(${CMAKE_CURRENT_LIST_DIR}/counterchain-targets.cmake)
set(counterchain_core_FOUND TRUE)

if(";${counterchain_FIND_COMPONENTS};" MATCHES ";engine;")
  pkg_check_modules(zmq QUIET IMPORTED_TARGET libzmq>=4.3)
  pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd>=1.4)
  if(zmq_FOUND AND zstd_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/counterchain-engine.cmake)
    set(counterchain_engine_FOUND TRUE)
  elseif(counterchain_FIND_REQUIRED_engine)
    set(counterchain_FOUND FALSE)
    set(counterchain_NOT_FOUND_MESSAGE
        "The engine needs ZeroMQ and zstd, which Debian has in libzmq3-dev and libzstd-dev.")
  endif()
endif()
