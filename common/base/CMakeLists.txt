counterchain_library(base PRECOMPILED core_headers
  SOURCES beneath.cpp buffer.cpp bulk_writer.cpp bytes.cpp caller.cpp child.cpp cleanup.cpp
          cpu.cpp file.cpp file_status.cpp file_system.cpp gcrypt.cpp hash.cpp host.cpp
          key_text.cpp letters.cpp limits.cpp names.cpp phrase.cpp secret.cpp text.cpp units.cpp
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
target_include_directories(counterchain_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
