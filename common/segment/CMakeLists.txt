counterchain_library(segment PUBLIC counterchain::cipher)
add_subdirectory(gmac)
