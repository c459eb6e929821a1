counterchain_library(block_keys SOURCES generators.cpp PUBLIC counterchain::base)
