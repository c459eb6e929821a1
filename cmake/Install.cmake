# Installs the core as a CMake package, counterchain::core, and the manual.
include(CMakePackageConfigHelpers)

set(core_folders base block_keys cipher container mode segment task)
list(TRANSFORM core_folders PREPEND counterchain_ OUTPUT_VARIABLE core_targets)
add_library(counterchain_core INTERFACE)
set_target_properties(counterchain_core PROPERTIES EXPORT_NAME core)
target_link_libraries(counterchain_core INTERFACE ${core_targets})
target_compile_features(counterchain_core INTERFACE cxx_std_20)

install(TARGETS counterchain_core counterchain_proto ${core_targets}
        EXPORT core
        ARCHIVE COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/counterchain)
foreach(folder IN LISTS core_folders)
  # A cipher's own folder and the lane helpers are private, and would need Highway.
  file(GLOB headers common/${folder}/*.hpp)
  list(FILTER headers EXCLUDE REGEX "/lanes[^/]*$")
  install(FILES ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/counterchain/common/${folder}
          COMPONENT library)
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/counterchain)
install(EXPORT core NAMESPACE counterchain:: FILE counterchain-targets.cmake
        DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(counterchain-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/counterchain-config.cmake ${PROJECT_BINARY_DIR}/counterchain-config-version.cmake
        DESTINATION ${package_folder} COMPONENT library)

install(FILES README.md TYPE DOC COMPONENT programs)
install(DIRECTORY docs TYPE DOC COMPONENT programs PATTERN generator EXCLUDE)
