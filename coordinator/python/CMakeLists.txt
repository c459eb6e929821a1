execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS PROTECT_STACK ${sources})
# Its warnings are nanobind's to mend.
target_compile_options(nanobind-static-ps PRIVATE -w)
target_link_libraries(_native PRIVATE counterchain::engine counterchain::version)
# Another module in the process may hold another build of the library.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(_native counterchain-worker)

# The keywords' types come from the engine's table of settings, and the stub from the module.
add_custom_command(TARGET _native POST_BUILD VERBATIM COMMAND ${Python_EXECUTABLE} -B
                   ${CMAKE_CURRENT_SOURCE_DIR}/write_types.py $<TARGET_FILE_DIR:_native>)
set_property(TARGET _native APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/write_types.py)

if(SKBUILD)
  install(FILES $<TARGET_FILE_DIR:_native>/_keywords.py $<TARGET_FILE_DIR:_native>/_native.pyi
          DESTINATION counterchain COMPONENT python)
  install(TARGETS _native counterchain-worker DESTINATION counterchain COMPONENT python)
else()
  # With PYTHONPATH=build/python, the package is used in place.
  set(package ${PROJECT_BINARY_DIR}/python/counterchain)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  # Those whose modules have gone would dangle.
  execute_process(COMMAND find ${package} -type l -delete)
  file(GLOB modules CONFIGURE_DEPENDS counterchain/*.py counterchain/py.typed)
  foreach(path IN LISTS modules ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/counterchain-worker)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
