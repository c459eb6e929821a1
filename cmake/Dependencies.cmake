# Everything is looked for before anything is refused, so that one error names all that is missing.
set(missing_packages "")
macro(comes_with package)
  if(NOT (${ARGN}))
    list(APPEND missing_packages ${package})
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
comes_with(libboost-program-options-dev Boost_FOUND)
find_package(fmt QUIET)
comes_with(libfmt-dev fmt_FOUND)
if(fmt_FOUND)
  find_package(spdlog QUIET)
endif()
comes_with(libspdlog-dev spdlog_FOUND)
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp)
comes_with(cppzmq-dev CPPZMQ_INCLUDE_DIR)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
comes_with(libutfcpp-dev UTFCPP_INCLUDE_DIR)

find_package(PkgConfig QUIET)
comes_with(pkgconf PKG_CONFIG_FOUND)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(gcrypt QUIET IMPORTED_TARGET libgcrypt>=1.10)
  pkg_check_modules(hwy QUIET IMPORTED_TARGET libhwy)
  pkg_check_modules(sodium QUIET IMPORTED_TARGET libsodium)
  pkg_check_modules(zmq QUIET IMPORTED_TARGET libzmq>=4.3)
  pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd>=1.4)
  # CMake's own module leaves out Abseil, which protobuf needs from version 22 on.
  pkg_check_modules(protobuf_lite QUIET IMPORTED_TARGET protobuf-lite)
endif()
comes_with(libgcrypt20-dev gcrypt_FOUND)
comes_with(libhwy-dev hwy_FOUND)
comes_with(libsodium-dev sodium_FOUND)
comes_with(libzmq3-dev zmq_FOUND)
comes_with(libzstd-dev zstd_FOUND)
comes_with(libprotobuf-dev protobuf_lite_FOUND)
# It must be of the library's own version, and run on this machine.
find_program(PROTOC protoc HINTS ${protobuf_lite_PREFIX}/bin)
comes_with(protobuf-compiler PROTOC)

if(COUNTERCHAIN_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
  comes_with(python3-dev Python_FOUND)
endif()
if(NOT SKBUILD)
  find_package(nlohmann_json 3.11 QUIET)
  comes_with(nlohmann-json3-dev nlohmann_json_FOUND)
  find_path(CSV_INCLUDE_DIR csv.h)
  comes_with(libcsv-dev CSV_INCLUDE_DIR)
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "Some of what the build needs is missing. On Debian, run:\n"
                      "  sudo apt-get install ${missing_packages}")
endif()

# CMake reads Kerberos's -isystem flag differently the second time, which would rebuild half of the
# tree. zmq.h needs none of the headers of ZeroMQ's own dependencies.
set_target_properties(PkgConfig::zmq PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${zmq_INCLUDEDIR}" INTERFACE_COMPILE_OPTIONS "")
