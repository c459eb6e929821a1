file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(mode SOURCES ${sources} PUBLIC counterchain::block_keys counterchain::cipher)
