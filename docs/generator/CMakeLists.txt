# The man pages and the completion script come from the definitions that --help prints.
add_executable(generate_docs completion.cpp main.cpp man_page.cpp)
set_target_properties(generate_docs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(generate_docs PRIVATE
  counterchain::cli counterchain::version counterchain::worker)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${share}/man/man1/counterchain.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}
  COMMAND generate_docs ${share}
  DEPENDS generate_docs
  COMMENT "Writing the man pages and the completion script"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${share}/man/man1/counterchain.1)
