counterchain_compile_in_batches()

counterchain_library(wire PRECOMPILED core_headers
  SOURCES address.cpp announcement.cpp errand_message.cpp messages.cpp monitor.cpp socket.cpp
          task_message.cpp
  PUBLIC counterchain::task PkgConfig::zmq
  PRIVATE counterchain::proto counterchain::version)
target_include_directories(counterchain_wire SYSTEM PUBLIC $<BUILD_INTERFACE:${CPPZMQ_INCLUDE_DIR}>)
