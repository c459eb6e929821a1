#include "coordinator/engine/experiments.hpp"

#include "common/crypto/mode/message.hpp"
#include "coordinator/job/jobs.hpp"
#include "coordinator/job/sealed_writer.hpp"

namespace counterchain {

JobStats run_on(const Nodes& nodes, const KeyedMessage& message, Direction direction, ByteView in,
                Output& output) {
  MemoryInput input(in);
  const JobContext context{input, output, nodes.pool, nodes.settings};
  if (const auto* raw = std::get_if<RawMessage>(&message)) {
    return run_raw(*raw, direction, context);
  }
  const auto& container = std::get<Container>(message);
  return direction == Direction::encrypt ? seal(container, context)
                                         : open_sealed(container, context).stats;
}

Bytes reference_ciphertext(const KeyedMessage& message, ByteView plaintext) {
  const auto* raw = std::get_if<RawMessage>(&message);
  return raw ? encrypt_message({raw->scheme, raw->key.view(), raw->iv, raw->padding}, plaintext)
             : sealed_bytes(std::get<Container>(message), plaintext);
}

std::uint64_t ciphertext_size(const KeyedMessage& message, std::uint64_t plaintext_size) {
  const auto* raw = std::get_if<RawMessage>(&message);
  return raw ? raw->scheme.message_size(raw->padding, plaintext_size)
             : Geometry(std::get<Container>(message)).file_size_for(plaintext_size);
}

}  // namespace counterchain
