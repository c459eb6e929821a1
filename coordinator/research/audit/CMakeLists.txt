find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
# It writes the PNGs in a report, which must not need ImageMagick.
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(audit PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::engine counterchain::report
  PRIVATE Boost::headers PkgConfig::stb)
target_include_directories(counterchain_audit SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})
# Its loops are left to the compiler to vectorise.
set_source_files_properties(distinguisher/pair_counts.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
# The transform meets no infinities, and checking each complex product for them is slow.
set_source_files_properties(nist/spectrum.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range> SKIP_PRECOMPILE_HEADERS ON)
