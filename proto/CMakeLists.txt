foreach(name header wire)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.cc ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.h)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${PROTOC} --proto_path=${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${name}.proto
    VERBATIM)
  list(APPEND sources ${generated})
endforeach()

counterchain_library(proto SOURCES ${sources} PUBLIC PkgConfig::protobuf_lite)
target_include_directories(counterchain_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>)
target_compile_options(counterchain_proto PRIVATE -w)
