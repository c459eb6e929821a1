counterchain_compile_in_batches()

counterchain_library(worker PRECOMPILED core_headers
  SOURCES gatekeeper.cpp job_log.cpp lobby.cpp server.cpp shared_storage.cpp tether.cpp usage.cpp
  PUBLIC counterchain::wire counterchain::program)

add_executable(counterchain-worker main.cpp)
target_link_libraries(counterchain-worker PRIVATE counterchain::plugin counterchain::worker)
