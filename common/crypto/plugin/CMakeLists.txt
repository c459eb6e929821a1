# The programs carry the header, so that they compile a plug-in wherever they are.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS plugin.h)
file(READ plugin.h header)
file(CONFIGURE OUTPUT header_text.cpp @ONLY CONTENT [[
namespace counterchain {
extern const char* const plugin_header_text = R"header(@header@)header";
}
]])

counterchain_library(plugin PRECOMPILED core_headers
  SOURCES compile.cpp plugin_cipher.cpp plugins.cpp ${CMAKE_CURRENT_BINARY_DIR}/header_text.cpp
  PUBLIC counterchain::cipher
  PRIVATE ${CMAKE_DL_LIBS})
