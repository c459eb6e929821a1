counterchain_library(base
  SOURCES bytes.cpp gcrypt.cpp hash.cpp names.cpp secret.cpp
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
