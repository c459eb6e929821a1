counterchain_library(base
  SOURCES bytes.cpp gcrypt.cpp secret.cpp
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
