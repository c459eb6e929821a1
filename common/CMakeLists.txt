add_subdirectory(base)
add_subdirectory(cipher)
add_subdirectory(block_keys)
add_subdirectory(segment)
