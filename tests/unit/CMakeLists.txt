# Jobs are tested on real threads, and the fault schedules include those with packs.
set(job_needs counterchain::archive counterchain::pool)
# And the remote pool on real servers, in one process, where the sanitizers see both.
set(pool_needs counterchain::job counterchain::worker)

# Whole runs on an archive are tested through the engine.
set(archive_needs counterchain::engine)

# One program for each source folder, so that a change rebuilds only its own tests.
file(GLOB folders LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder IN LISTS folders)
  counterchain_test(${folder} ${folder} counterchain::${folder} ${${folder}_needs})
endforeach()

target_compile_definitions(engine_test PRIVATE WORKER_PROGRAM="$<TARGET_FILE:counterchain-worker>")
add_dependencies(engine_test counterchain-worker)
