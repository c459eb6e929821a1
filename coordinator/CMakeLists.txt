add_subdirectory(schedule)
add_subdirectory(pool)
add_subdirectory(job)
add_subdirectory(cli)
