# With COUNTERCHAIN_FUZZ these are libFuzzer programs. Otherwise each is a test that replays the
# inputs kept in its folder of corpus/.
set(container_needs counterchain::job counterchain::pool)
set(index_needs counterchain::archive)
set(pack_needs counterchain::archive)
set(task_needs counterchain::wire)
set(text_needs counterchain::pool counterchain::program)

foreach(name container index pack task text)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  set_target_properties(${name}_fuzz PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name}_fuzz PRIVATE ${${name}_needs})
  if(COUNTERCHAIN_FUZZ)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name}_fuzz PRIVATE replay.cpp)
    target_compile_options(${name}_fuzz PRIVATE -O0)
    add_test(NAME fuzz.${name} COMMAND ${name}_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endforeach()
