counterchain_library(task SOURCES execute.cpp task.cpp PUBLIC counterchain::segment)
