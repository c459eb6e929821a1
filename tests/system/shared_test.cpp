#include <fmt/core.h>

#include <map>
#include <sstream>

#include "tests/system/mock_worker.hpp"
#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class SharedWrites : public Program {
 protected:
  SharedWrites() {
    write_random("plain", 6 * mebibyte + 70'001);
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
  }

  Worker start_sharing(std::string_view storage = {}) const {
    return start_worker("--insecure --threads 1 --share .", "127.0.0.1:0", storage);
  }

  static std::string flags(const std::string& workers) {
    return " -k key --force --insecure --shared . --workers " + workers;
  }

  // Expects that no page was written by two processes, and returns how many bytes that one wrote.
  std::uint64_t check_pages(const std::string& process) const {
    std::map<std::uint64_t, std::string> writers;
    std::uint64_t own = 0;
    for (const std::string& name : directory.names()) {
      std::istringstream log(name.starts_with("writes-") ? read(name) : "");
      // The rehearsal writes single bytes, to another file.
      for (std::uint64_t at = 0, size = 0; log >> at >> size;) {
        own += name == "writes-" + process ? size : 0;
        for (std::uint64_t page = at >> 16; size > 1 && page <= (at + size - 1) >> 16; ++page) {
          EXPECT_EQ(writers.emplace(page, name).first->second, name) << "page " << page;
        }
      }
    }
    ok("rm writes-*");
    return own;
  }

  // Returns how many bytes the coordinator wrote, or nothing if a task was run twice.
  std::optional<std::uint64_t> run_logged(const std::string& command) const {
    const auto job = start("on logged exec counterchain " + command + " --stats /dev/stdout");
    const Outcome outcome = job->wait();
    EXPECT_EQ(outcome.status, 0) << command << outcome.err;
    if (outcome.out.find("\"retries\": 0") == std::string::npos) {
      ok("rm writes-*");
      return std::nullopt;
    }
    return check_pages(std::to_string(job->id()));
  }
};

TEST_F(SharedWrites, NoTwoHostsWriteOnePage) {
  const Worker one = start_sharing("logged");
  const Worker two = start_sharing("logged");
  const std::string shared = flags(one.address + "," + two.address);
  for (const char* scheme :
       {"", "--segment-size 64KiB", "--segment-size 100016", "--segment-size 60000", "--mode gcm",
        "--mode ccm", "--mode ctr --segment-size 333344", "--cipher des --processes 3",
        "--cipher serpent --mode ecb --block-keys bkg"}) {
    SCOPED_TRACE(scheme);
    const auto by_coordinator =
        run_logged(fmt::format("encrypt plain -o new --allow-weak {} {}", scheme, shared));
    if (const std::string_view given = scheme; given.empty() || given.ends_with("cm")) {
      // Only the first page and the last.
      EXPECT_LE(by_coordinator, 128 * kibibyte);
    }
    run_logged("decrypt new -o back" + shared);
    run_logged("decrypt new --offset 1000 -o part" + shared);
    ok("cmp back plain; tail -c +1001 plain | cmp - part");
  }
}

TEST_F(SharedWrites, LocalWorkersWriteTheOutput) {
  EXPECT_LE(run_logged("encrypt plain -o new -k key --local 2 --shared ."), 128 * kibibyte);
  EXPECT_LE(run_logged("decrypt new -o back -k key --local 3 --shared ."), 128 * kibibyte);
  ok(R"(cmp back plain; mkdir tree; cp plain tree
    counterchain archive tree -o box -k key --local 2 --shared .
    counterchain extract box -o out -k key --local 2 --shared . --recheck; diff -r tree out)");
  refused("counterchain encrypt plain -o other -k key --threads 2 --shared .", 2, "needs workers");
}

TEST_F(SharedWrites, RecheckComparesReceipts) {
  const Worker sound = start_sharing();
  const MockWorker wrong(
      [](Reply reply) {
        if (auto* result = std::get_if<Result>(&reply.outcome)) {
          result->receipt[0] ^= 1;
        }
        return encode(reply);
      },
      describe_this_node(1, true), directory.path());
  refused(
      "counterchain encrypt plain -o new --recheck" + flags(wrong.address + "," + sound.address), 4,
      wrong.address + " computes wrongly");
}

TEST_F(SharedWrites, AStalledWorkerCannotWriteIntoTheFinishedFile) {
  const Worker stalled = start_sharing("stalled");
  const Worker sound = start_sharing();
  ok("counterchain decrypt sealed -o back" + flags(stalled.address + "," + sound.address));
  ok("cmp back plain; test -e stalled; : > back; touch go");
  // It takes this job only after its late write.
  ok("counterchain decrypt sealed -o again" + flags(stalled.address));
  EXPECT_EQ(read("back"), "");
}

TEST_F(SharedWrites, SalvageTakesAWorkersReadErrorForDamage) {
  const Worker worker = start_sharing("scratched");
  refused("on scratched counterchain decrypt sealed --salvage -o back" + flags(worker.address), 1,
          "segment 1 (plaintext bytes 1048576-2097151) cannot be read");
  ok("cmp -n 1MiB back plain; cmp -i 2MiB back plain");
}

}  // namespace
}  // namespace counterchain::test
