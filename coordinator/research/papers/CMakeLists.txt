# Each paper's settings, printed figures and claims are built in from NAME.json.
set(PAPER_TEXTS "")
foreach(paper counter-chain double-des speck serpent-lorenz serpent-logistic)
  file(READ ${paper}.json text)
  string(APPEND PAPER_TEXTS "R\"json(${text})json\",\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paper}.json)
endforeach()
file(CONFIGURE OUTPUT paper_texts.inc CONTENT "@PAPER_TEXTS@" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(papers PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::measure
  PRIVATE counterchain::version)
target_include_directories(counterchain_papers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
