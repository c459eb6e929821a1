# The target `portable`: both programs, linked statically from the objects of the usual ones.
# They get those programs' names only when installed, or Ninja would link them for those targets.
add_library(portable_runtime OBJECT EXCLUDE_FROM_ALL cmake/portable_runtime.cpp)
target_link_libraries(portable_runtime PRIVATE fmt::fmt)

get_property(own_libraries GLOBAL PROPERTY counterchain_libraries)
list(TRANSFORM own_libraries REPLACE .+ $<TARGET_FILE:\\0> OUTPUT_VARIABLE own_archives)

# Debian has no static Kerberos. ZeroMQ calls that only for the GSSAPI mechanism, which we never set.
set(unused_symbols GSS_C_NT_HOSTBASED_SERVICE GSS_C_NT_USER_NAME gss_accept_sec_context
    gss_acquire_cred gss_delete_sec_context gss_display_name gss_import_name gss_init_sec_context
    gss_release_buffer gss_release_cred gss_release_name gss_unwrap gss_wrap)
list(TRANSFORM unused_symbols REPLACE .+ LINKER:--defsym=\\0=abort)

add_custom_target(portable)
foreach(program counterchain counterchain-worker)
  add_executable(${program}-portable EXCLUDE_FROM_ALL
    $<TARGET_OBJECTS:${program}> $<TARGET_OBJECTS:portable_runtime>)
  set_target_properties(${program}-portable PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/portable)
  target_link_options(${program}-portable PRIVATE
    -static-pie LINKER:--gc-sections,--strip-all ${unused_symbols})
  target_link_libraries(${program}-portable PRIVATE
    -Wl,--start-group ${own_archives} -Wl,--end-group
    boost_program_options csv stb zmq pgm norm protokit bsd md protobuf-lite sodium gcrypt gpg-error
    zstd)
  add_dependencies(${program}-portable ${own_libraries})
  add_dependencies(portable ${program}-portable)
  install(PROGRAMS $<TARGET_FILE:${program}-portable> TYPE BIN RENAME ${program}
          COMPONENT portable EXCLUDE_FROM_ALL)
endforeach()

# The libraries' licences ask that their notices go with their code.
foreach(package cppzmq-dev libboost-dev libbsd-dev libc6-dev libcsv-dev libfmt-dev libgcrypt20-dev
                libgpg-error-dev libhwy-dev libkissfft-dev libmd-dev libnorm-dev libpgm-dev
                libprotobuf-dev libsodium-dev libspdlog-dev libstb-dev libutfcpp-dev libzmq3-dev
                libzstd-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package} OPTIONAL
          DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses COMPONENT portable EXCLUDE_FROM_ALL)
endforeach()
install(DIRECTORY /usr/share/common-licenses OPTIONAL DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses
        COMPONENT portable EXCLUDE_FROM_ALL)
