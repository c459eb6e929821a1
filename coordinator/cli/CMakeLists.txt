file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main\\.cpp$)
counterchain_library(cli PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::engine counterchain::papers
  PRIVATE counterchain::version)

add_executable(counterchain main.cpp)
target_link_libraries(counterchain PRIVATE counterchain::cli)
# --local starts the worker from beside this program.
add_dependencies(counterchain counterchain-worker)
