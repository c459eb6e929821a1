#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/library_aead.hpp"
#include "tests/system/mock_worker.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class RawTags : public Program {
 protected:
  // Writes `plain` and libgcrypt's `message`, and returns the flags for them.
  std::string prepare(const std::string& mode, std::size_t size, std::size_t data_size) const {
    const Bytes key = seeded_bytes(32, size);
    const Bytes iv = seeded_bytes(12, size + 1);
    const Bytes data = seeded_bytes(data_size, size + 2);
    const Bytes plaintext = seeded_bytes(size, size + 3);
    write("plain", text_of(plaintext));
    write("message", text_of(library_message(Scheme({.mode = mode}), key, iv, data, plaintext)));
    return fmt::format(" --raw --mode {} --key-hex {} --iv-hex {}{} ", mode, to_hex(key),
                       to_hex(iv), data.empty() ? "" : " --aad-hex " + to_hex(data));
  }
};

TEST_F(RawTags, OneToEightWorkersMatchLibgcryptAtRandomSizes) {
  for (unsigned workers = 1; workers <= 8; ++workers) {
    std::mt19937_64 draw(workers);
    for (const char* mode : {"gcm", "ocb"}) {
      const std::size_t size = 200'000 + draw() % 800'000;
      ok(fmt::format(R"(
        counterchain encrypt {0} --local {1} --task-size 10000 plain --stats stats | cmp - message
        counterchain decrypt {0} --local {1} --task-size 7kB message -o back --force
        cmp back plain)",
                     prepare(mode, size, draw() % 40), workers));
      const nlohmann::json stats = nlohmann::json::parse(read("stats"));
      EXPECT_GE(std::ranges::count_if(stats["workers"],
                                      [](const auto& worker) { return worker["tasks"] != 0; }),
                std::min(workers, 2U));
    }
  }
}

TEST_F(RawTags, AForgeryGetsNoNameAndReachesNoPipe) {
  for (const char* mode : {"ccm", "gcm", "ocb"}) {
    const std::string flags = prepare(mode, 9 * mebibyte + 5, 20);
    ok(fmt::format(R"(
      cat plain | counterchain encrypt {0} --recheck --local 2 | cmp - message
      cat message | counterchain decrypt {0} | cmp - plain)",
                   flags));
    std::string message = read("message");
    message[message.size() - 20] ^= 1;
    write("message", message);
    refused("counterchain decrypt message -o out" + flags, 1, "tag does not match");
    EXPECT_THAT(directory.names(), testing::Not(testing::Contains(testing::HasSubstr("out"))));
    for (const char* command :
         {"counterchain decrypt message", "cat message | counterchain decrypt --local 2"}) {
      const Outcome outcome = run(command + flags);
      EXPECT_EQ(outcome.status, 1);
      EXPECT_EQ(outcome.out.size(), 0);
    }
  }
}

TEST_F(RawTags, WritingAFileNeedsNoMemoryForTheMessage) {
  ok("truncate -s 300M big");
  for (const char* mode : {"gcm", "ocb"}) {
    ok(fmt::format(R"(
      ulimit -d 200000
      counterchain encrypt {0} --threads 2 big -o big.raw --force
      counterchain decrypt {0} --threads 2 big.raw -o back --force
      cmp back big
      cat big.raw | counterchain decrypt {0} --threads 2 -o back --force
      cmp back big)",
                   prepare(mode, 0, 0)));
  }
}

TEST_F(RawTags, AWorkerWithoutOcbDoesNotSuggestEcb) {
  const MockWorker older([](const Reply& reply) {
    return encode(Reply{reply.ticket, Error(Failure::usage, "unknown mode 'ocb'",
                                            "did you mean ecb?", ErrorCode::unknown_name)});
  });
  refused(
      "counterchain keygen -o key; counterchain encrypt -k key --mode ocb key.pub -o out "
      "--insecure --workers " +
          older.address,
      2, "hint: install this build");
}

TEST_F(RawTags, OtherModesRefuseAssociatedData) {
  refused("echo x | counterchain encrypt --raw --aad-hex 00 --key-hex " + std::string(64, '1'), 2,
          "--mode ccm, gcm, ocb");
  refused("echo x | counterchain encrypt --aad-hex 00 -k key", 2, "needs --raw");
}

}  // namespace
}  // namespace counterchain::test
