# Installs the programs, the CMake package with counterchain::core and counterchain::engine, and
# the manual.
include(CMakePackageConfigHelpers)

install(TARGETS counterchain counterchain-worker COMPONENT programs)

set(core_folders base block_keys cipher container mode segment)
list(TRANSFORM core_folders PREPEND counterchain_ OUTPUT_VARIABLE core_targets)
add_library(counterchain_core INTERFACE)
set_target_properties(counterchain_core PROPERTIES EXPORT_NAME core)
target_link_libraries(counterchain_core INTERFACE ${core_targets})
target_compile_features(counterchain_core INTERFACE cxx_std_20)

install(TARGETS counterchain_core counterchain_proto ${core_targets}
        EXPORT core
        ARCHIVE COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(engine_targets archive engine job pool schedule task version wire)
list(TRANSFORM engine_targets PREPEND counterchain_)
target_link_libraries(counterchain_engine PUBLIC counterchain_core)
target_compile_definitions(counterchain_engine INTERFACE
  $<INSTALL_INTERFACE:COUNTERCHAIN_WORKER="$<INSTALL_PREFIX>/${CMAKE_INSTALL_BINDIR}/counterchain-worker">)
install(TARGETS ${engine_targets} EXPORT engine ARCHIVE COMPONENT library)

function(install_header from to)
  file(READ ${from} text)
  string(REPLACE "#include \"common/" "#include \"counterchain/" text "${text}")
  file(WRITE ${PROJECT_BINARY_DIR}/include/counterchain/${to} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${from})
endfunction()

# Whatever is listed here must keep working in later releases. The headers are installed as
# counterchain/..., since another project may have a common/ of its own.
foreach(header
    base/bytes base/error base/hash base/key_text base/phrase base/secret block_keys/generator
    cipher/block_cipher cipher/cipher container/file_keys container/header container/key_slots
    container/user_key mode/keyed_scheme mode/message mode/mode mode/padding mode/scheme
    segment/segment base/notice container/damage container/settings)
  install_header(common/${header}.hpp ${header}.hpp)
endforeach()
install_header(coordinator/engine/engine.hpp engine.hpp)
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
  install(DIRECTORY coordinator/experiment/papers TYPE DOC COMPONENT ${component})
endforeach()
