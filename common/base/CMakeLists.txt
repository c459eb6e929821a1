counterchain_library(base PRECOMPILED core_headers
  SOURCES buffer.cpp bytes.cpp file.cpp gcrypt.cpp hash.cpp host.cpp key_text.cpp limits.cpp
          names.cpp secret.cpp text.cpp units.cpp
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
