#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

class Refusals : public Program {
 protected:
  Refusals() {
    write_random("plain", 5000);
    ok("counterchain keygen -o key; counterchain encrypt -k key plain -o sealed");
  }

  const std::string decrypt = "counterchain decrypt -k key sealed ";
  const std::string sweep = "counterchain sweep --simulate --repeat 1 ";
};

TEST_F(Refusals, APointThatMayMarkThousandsIsRefusedWithBothSpellings) {
  refused(decrypt + "--length 1.000", 2, "write 1000 if the point marks the thousands, or 1 if");
  refused(decrypt + "--length 1.500kB", 2, "1500kB if the point marks the thousands, or 1.5kB");
  refused(decrypt + "--length 1.125kB", 2, "or 1.1250kB");
  refused(decrypt + "--local 1 --timeout 2.000", 2, "write 2000 if");
  refused(sweep + "--link 1.000mbit", 2, "write 1000mbit if");
  refused(sweep + "--node-speed 1.000", 2, "write 1000 if");
  write("config", "length = 1.000\n");
  refused(decrypt + "--config config", 2, "could mean two things");
}

TEST_F(Refusals, APlainSizeIsTakenInSilence) {
  for (const auto& [length, size] : {std::pair{"1KB", 1000},
                                     {"1kb", 1000},
                                     {"010", 10},
                                     {"1.1250kB", 1125},
                                     {"0.125kB", 125},
                                     {"1.5K", 1536}}) {
    const Outcome outcome = run(decrypt + "--length " + length);
    EXPECT_EQ(outcome.out.size(), size) << length;
    EXPECT_EQ(outcome.err, "") << length;
  }
}

TEST_F(Refusals, ACommaThatMayBeWithinANumberIsRefused) {
  for (const char* flag :
       {"--sizes 1,048,576", "--sizes 1,500", "--sizes 65,536", "--sizes 1,5MB",
        "--sizes 128,256kB", "--sizes 1,024,2kB", "--nodes 1,024", "--latency 0,2ms"}) {
    refused(sweep + flag, 2, "put a space after each comma");
  }
  refused(sweep + "--latency 0.2", 2, "write 0.2ms or 0.2s");
}

TEST_F(Refusals, AnOrdinaryListIsTaken) {
  for (const char* flags : {"--sizes 64,128 --nodes 1,2,4", "--sizes 50,100,200 --nodes 1,100",
                            "--sizes '1, 500' --latency 0,0.001,5ms", "--sizes 16,256,1MB,2MiB",
                            "--sizes 1,100,10000 --node-speed 0.125,1 --link 1544kbit,1gbit"}) {
    // The lists are read before the input.
    refused(sweep + flags + " --input /dev/null", 2, "nothing to time");
  }
}

TEST_F(Refusals, AMistypedFlagDoesNotNameAFile) {
  refused(decrypt + "-o=out", 2, "write `-o out`, or `-o =out`");
  refused(decrypt + "-qo=out", 2, "write `-o out`");
  refused(decrypt + "-output", 2, "write `--output`, or `-o utput`");
  refused(decrypt + "-offset=5", 2, "write `--offset=5`");
  ok(decrypt + "-oone; cmp plain one; " + decrypt + "-o =two; cmp plain =two");
}

TEST_F(Refusals, AnAddressThatCouldMeanTwoThingsIsRefused) {
  const std::string status = "counterchain status --insecure --timeout 1 --workers ";
  refused("counterchain-worker --insecure --listen ::1:7700", 2,
          "write [::1]:7700 if that is a port, or [::1:7700]");
  refused(status + "127.0.0.010", 2, "as in 127.0.0.10");
  refused("counterchain-worker --insecure --listen 7700", 2, "write HOST:7700");
  const Worker worker = start_worker("--insecure");
  ok(status + "127.000.000.001" + worker.address.substr(worker.address.find(':')));
}

TEST_F(Refusals, InspectShowsTheWeakSchemeOfAnyPackOfAnArchive) {
  EXPECT_EQ(ok(R"sh(
    mkdir tree
    counterchain archive -k key tree -o box
    for cipher in aes-256 aes-256 des aes-256 aes-256; do
      cp plain "$(mktemp -p tree)"
      counterchain archive --update --allow-weak -k key --cipher $cipher tree -o box
    done
    counterchain inspect --json box | jq -c '[.cipher, .weak]')sh"),
            "[\"des\",true]\n");
}

}  // namespace
}  // namespace counterchain::test
