include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(Protobuf)
find_dependency(PkgConfig)
pkg_check_modules(gcrypt REQUIRED QUIET IMPORTED_TARGET libgcrypt>=1.10)
pkg_check_modules(sodium REQUIRED QUIET IMPORTED_TARGET libsodium)

include(${CMAKE_CURRENT_LIST_DIR}/counterchain-targets.cmake)
