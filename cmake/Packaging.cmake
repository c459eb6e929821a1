set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} programs /
                                 ${PROJECT_BINARY_DIR} ${PROJECT_NAME} library /)
set(CPACK_PACKAGE_CONTACT "The Counterchain developers")
set(CPACK_PACKAGE_DESCRIPTION
    "counterchain encrypts files on threads, on local processes or on a cluster,
whose hosts run counterchain-worker. The C++ library comes with them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox, imagemagick")
# What a program needs to link the library.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libfmt-dev, libgcrypt20-dev, libprotobuf-dev, libsodium-dev, libzmq3-dev, libzstd-dev, pkgconf")

# The package's version is VERSION.REVISION+BUILD.RECIPE: what scripts/revision.sh prints, the hash of
# the sources that the programs report, and one of the CMake files. CPack finds the first two.
file(GLOB_RECURSE recipes cmake/*.cmake common/CMakeLists.txt coordinator/CMakeLists.txt
     proto/CMakeLists.txt worker/CMakeLists.txt)
set(recipe "")
foreach(file IN LISTS recipes ITEMS ${PROJECT_SOURCE_DIR}/CMakeLists.txt)
  file(SHA256 ${file} hash)
  string(SHA256 recipe "${recipe}${hash}")
endforeach()
string(SUBSTRING ${recipe} 0 6 recipe)

set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/PackageVersion.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} @ONLY CONTENT [[
execute_process(COMMAND "@CMAKE_RUNTIME_OUTPUT_DIRECTORY@/counterchain" --version
                OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
if(NOT version MATCHES "build ([0-9a-f]+)")
  message(FATAL_ERROR "counterchain --version names no build: ${version}")
endif()
set(build ${CMAKE_MATCH_1})
execute_process(COMMAND bash "@PROJECT_SOURCE_DIR@/scripts/revision.sh" OUTPUT_VARIABLE revision
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_DEBIAN_PACKAGE_VERSION "@PROJECT_VERSION@.${revision}+${build}.@recipe@")
if(CPACK_GENERATOR STREQUAL TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS "@PROJECT_BINARY_DIR@" @PROJECT_NAME@ portable /)
  set(CPACK_PACKAGE_FILE_NAME "@PROJECT_NAME@-@PROJECT_VERSION@-${build}-linux-@CMAKE_SYSTEM_PROCESSOR@")
endif()
]])

include(CPack)
