counterchain_library(cipher
  SOURCES block_cipher.cpp cipher.cpp ciphers.cpp gcrypt_cipher.cpp
  PUBLIC counterchain::base
  PRIVATE PkgConfig::hwy)
target_compile_options(counterchain_cipher PRIVATE $<$<CONFIG:Release>:-O3>)

add_subdirectory(aes)
add_subdirectory(des)
add_subdirectory(serpent)
