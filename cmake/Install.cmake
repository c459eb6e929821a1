# Installs the programs, the CMake package with counterchain::core and counterchain::engine, and
# the manual.
include(CMakePackageConfigHelpers)

install(TARGETS counterchain counterchain-worker COMPONENT programs)

# Sets `out` to these libraries of ours, and to those of ours that they link.
function(libraries_behind out)
  set(found "")
  while(ARGN)
    list(POP_FRONT ARGN library)
    string(REPLACE :: _ library ${library})
    if(library MATCHES ^counterchain_ AND NOT library IN_LIST found)
      list(APPEND found ${library})
      get_property(linked TARGET ${library} PROPERTY LINK_LIBRARIES)
      list(APPEND ARGN ${linked})
    endif()
  endwhile()
  set(${out} ${found} PARENT_SCOPE)
endfunction()

set(core_roots counterchain::header counterchain::segment)
libraries_behind(core_targets ${core_roots})
add_library(counterchain_core INTERFACE)
set_target_properties(counterchain_core PROPERTIES EXPORT_NAME core)
target_link_libraries(counterchain_core INTERFACE ${core_roots})
target_compile_features(counterchain_core INTERFACE cxx_std_20)
install(TARGETS counterchain_core ${core_targets}
        EXPORT core
        ARCHIVE COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

libraries_behind(engine_targets counterchain::engine)
list(REMOVE_ITEM engine_targets ${core_targets})
target_link_libraries(counterchain_engine PUBLIC counterchain_core)
target_compile_definitions(counterchain_engine INTERFACE
  $<INSTALL_INTERFACE:COUNTERCHAIN_WORKER="$<INSTALL_PREFIX>/${CMAKE_INSTALL_BINDIR}/counterchain-worker">)
install(TARGETS ${engine_targets} EXPORT engine ARCHIVE COMPONENT library)

# Those that docs/library.md names.
set(documented_headers engine.hpp cipher/cipher.hpp container/header.hpp mode/keyed_scheme.hpp
    mode/message.hpp segment/segment.hpp)

# Turns the paths of sources, in the list of that name, into their names under counterchain/.
function(to_installed_names list)
  list(TRANSFORM ${list} REPLACE "^coordinator/engine/engine\\.hpp$" engine.hpp)
  list(TRANSFORM ${list} REPLACE "^common/format/header/" container/)
  list(TRANSFORM ${list} REPLACE "^(common/crypto|common/format|common|coordinator)/" "")
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# Copies these headers, and all that they include, to include/counterchain in the build directory.
function(stage_headers)
  set(staged ${PROJECT_BINARY_DIR}/include/counterchain)
  file(REMOVE_RECURSE ${staged})
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} common/*.hpp coordinator/*.hpp)
  set(names ${sources})
  to_installed_names(names)
  while(ARGN)
    list(POP_FRONT ARGN name)
    list(FIND names ${name} index)
    if(index EQUAL -1)
      message(FATAL_ERROR "No header of common/ or coordinator/ is installed as ${name}.")
    elseif(EXISTS ${staged}/${name})
      continue()
    endif()
    list(GET sources ${index} source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(REGEX MATCHALL "#include \"[^\"]+\"" lines "${text}")
    foreach(line IN LISTS lines)
      string(REGEX REPLACE ".*\"(.+)\"" "\\1" included "${line}")
      to_installed_names(included)
      string(REPLACE "${line}" "#include \"counterchain/${included}\"" text "${text}")
      list(APPEND ARGN ${included})
    endforeach()
    file(WRITE ${staged}/${name} "${text}")
  endwhile()
endfunction()

stage_headers(${documented_headers})
configure_file(common/crypto/plugin/plugin.h include/counterchain/plugin.h COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE COMPONENT library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/counterchain)
install(EXPORT core NAMESPACE counterchain:: FILE counterchain-targets.cmake
        DESTINATION ${package_folder} COMPONENT library)
install(EXPORT engine NAMESPACE counterchain:: FILE counterchain-engine.cmake
        DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(counterchain-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/counterchain-config.cmake ${PROJECT_BINARY_DIR}/counterchain-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

# What goes with the programs, the usual or the portable ones.
foreach(component "programs" "portable;EXCLUDE_FROM_ALL")
  install(PROGRAMS scripts/cluster.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/counterchain
          COMPONENT ${component})
  if(TARGET manual)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ TYPE DATA COMPONENT ${component})
  endif()
  install(FILES README.md TYPE DOC COMPONENT ${component})
  install(DIRECTORY docs TYPE DOC COMPONENT ${component} PATTERN generator EXCLUDE)
  # For those who write a paper of their own.
  install(DIRECTORY coordinator/research/papers TYPE DOC COMPONENT ${component}
          FILES_MATCHING PATTERN *.json)
endforeach()
