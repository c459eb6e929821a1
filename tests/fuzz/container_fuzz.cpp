// An input is a choice byte, then either a sealed file or changes to make to one. A fuzzer cannot
// forge the header's checksum or MAC, so the choice can also have them put right.

#include <algorithm>

#include "coordinator/job/jobs.hpp"
#include "coordinator/pool/thread_pool.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace counterchain::fuzz {
namespace {

constexpr std::size_t prefix_size = 16;
const Credentials credentials{.keys = {UserKey(Secret(32))}};

Pool& pool() {
  static const auto threads = make_thread_pool(1);
  return *threads;
}

// As a file whose author holds our key, and so can put anything in its header.
void open_any_header(ByteView message_and_body, bool salvage) {
  static const Secret file_key(file_key_size);
  static const Bytes sound =
      encode_header({.slots = wrap_file_key(file_key, credentials)}, file_key);
  const std::size_t message_size =
      std::min<std::size_t>(message_and_body[0], message_and_body.size() - 1);
  // Later protobuf fields replace earlier ones, so the fuzzer's go after a sound message.
  Bytes file = copy_of(ByteView(sound).first(sound.size() - 40));
  append(file, message_and_body.subspan(1, message_size));
  store_be64(std::uint64_t{format_version} << 32 | (file.size() - prefix_size), &file[8]);
  append(file, header_mac(file_key, file));
  append(file, ByteView(sha256({file})).first(8));
  append(file, message_and_body.subspan(1 + message_size));

  MemoryInput input(file);
  MemoryOutput output;
  const OpenReport report = open_sealed(unlock(read_header(input), credentials),
                                        {input, output, pool()}, {.salvage = salvage});
  require(!report.damage.empty(), "a body that nobody sealed is damaged");
  require(std::ranges::all_of(output.bytes(), [](std::uint8_t byte) { return byte == 0; }),
          "nothing forged is written");
}

// The first four bytes pick the mode and a range. Each three after them change or resize the file.
void open_changed_file(ByteView script, bool salvage) {
  const Bytes plaintext(300, 'p');
  const Scheme scheme({.mode = std::string(modes()[script[0] % modes().size()].name),
                       .processes = 1U + script[1] % 16});
  MemoryInput source(plaintext);
  MemoryOutput sealed;
  seal(create_container(scheme, 64, credentials), {source, sealed, pool()});
  Bytes file = sealed.bytes();
  for (ByteView rest = script.subspan(4); rest.size() >= 3 && !file.empty();
       rest = rest.subspan(3)) {
    const std::size_t at = (rest[0] << 8 | rest[1]) % 1024;
    if (rest[2] == 0) {
      file.resize(at);
    } else {
      file[at % file.size()] ^= rest[2];
    }
  }
  MemoryInput input(file);
  MemoryOutput output;
  const OpenSettings settings{script[2], script[3] == 0 ? OpenSettings().length : script[3],
                              salvage};
  OpenReport report;
  if (!attempt([&] {
        report =
            open_sealed(unlock(read_header(input), credentials), {input, output, pool()}, settings);
      })) {
    require(file != sealed.bytes(), "the unchanged file opens");
    require(std::ranges::all_of(output.bytes(),
                                [](std::uint8_t byte) { return byte == 'p' || byte == 0; }),
            "nothing forged is written before an error");
    return;
  }
  std::uint64_t lost = 0;
  for (const Damage& damage : report.damage) {
    lost += damage.length;
  }
  require(std::cmp_equal(std::ranges::count(output.bytes(), 0), lost),
          "zeros stand exactly for what is reported lost");
  require(std::ranges::count(output.bytes(), 'p') + lost == output.bytes().size(),
          "all else is the plaintext");
  if (report.damage.empty() && settings.offset == 0 && script[3] == 0) {
    require(file == sealed.bytes() && output.bytes() == plaintext,
            "only the unchanged file opens whole");
  }
}

void test(ByteView bytes) {
  const bool salvage = (bytes[0] & 4) != 0;
  if (bytes[0] % 4 == 0) {
    MemoryInput input(bytes.subspan(1));
    unlock(read_header(input), credentials);
  } else if (bytes[0] % 4 == 1) {
    open_any_header(bytes.subspan(1), salvage);
  } else {
    open_changed_file(bytes.subspan(1), salvage);
  }
}

}  // namespace
}  // namespace counterchain::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 5) {
    counterchain::fuzz::attempt([&] { counterchain::fuzz::test({data, size}); });
  }
  return 0;
}
