# Each paper's settings, printed figures and claims are built in from papers/NAME.json.
set(PAPER_TEXTS "")
foreach(paper counter-chain double-des speck serpent-lorenz serpent-logistic)
  file(READ papers/${paper}.json text)
  string(APPEND PAPER_TEXTS "R\"json(${text})json\",\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS papers/${paper}.json)
endforeach()
file(CONFIGURE OUTPUT paper_texts.inc CONTENT "@PAPER_TEXTS@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(experiment PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::engine counterchain::report
  PRIVATE counterchain::analysis counterchain::version)
target_include_directories(counterchain_experiment PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(counterchain_experiment PRIVATE csv)
