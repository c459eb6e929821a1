counterchain_library(pool PRECOMPILED core_headers
  SOURCES cluster_file.cpp connection.cpp local_workers.cpp remote_pool.cpp thread_pool.cpp
          first_nodes.cpp launch.cpp launch_output.cpp launched_workers.cpp launcher.cpp
          simulated_link.cpp simulated_pool.cpp
  PUBLIC counterchain::schedule counterchain::wire
  PRIVATE counterchain::version)
