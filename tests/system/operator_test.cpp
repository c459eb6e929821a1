#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Operator : public Program {
 protected:
  Operator() {
    ok("counterchain keygen -o key; mkdir -p share/folder/tree");
    write_random("share/folder/tree/plain", 3 * mebibyte);
  }
};

TEST_F(Operator, AWorkerLogsOneLineForEachJob) {
  ok(R"(for key in alice bob carol node; do counterchain keygen --node -o $key; done
        printf '%s  # alice on head\r\n%s #bob\r\n# dave, revoked\r\n%s\r\n' $(cat {alice,bob,carol}.pub) > allow)");
  const Worker worker = start_worker("--node-key node --allow allow --share share");
  write("cluster", worker.address + " " + read("node.pub"));
  ok(R"(
    cd share/folder; ln tree/plain $'odd\nname'; flags=(-k ~/key --cluster ~/cluster --node-key)
    counterchain status "${flags[@]:2}" ~/alice
    counterchain encrypt "${flags[@]}" ~/alice tree/plain -o streamed
    counterchain encrypt "${flags[@]}" ~/bob $'odd\nname' -o sealed --shared ..
    counterchain archive "${flags[@]}" ~/carol tree -o archive --shared ..)");
  const auto jobs = [&] {
    write("log", worker.process->err());
    return run("grep -o 'job of .*' log | sort").out;
  };
  EXPECT_TRUE(eventually([&] { return std::ranges::count(jobs(), '\n') == 3; })) << jobs();
  const auto key_of = [&](const std::string& user) {
    return ok("printf %s $(cat " + user + ".pub)");
  };
  EXPECT_THAT(jobs(),
              testing::MatchesRegex(fmt::format(
                  "job of alice on head \\({}\\) at 127.0.0.1: 3145728 bytes in 3 tasks\n"
                  "job of bob \\({}\\) at 127.0.0.1: 3145728 bytes in 3 tasks; shared files: "
                  "folder/odd\\\\x0aname, folder/.counterchain-[0-9a-f]+.tmp\n"
                  "job of {} at 127.0.0.1: 3145728 bytes in 2 tasks; shared files: folder/tree, "
                  "folder/archive/packs\n",
                  key_of("alice"), key_of("bob"), key_of("carol"))));
}

TEST_F(Operator, ALogThatNobodyReadsStopsNoJob) {
  ok(R"(
    mkfifo log; exec 3<> log
    counterchain-worker --listen 127.0.0.1:0 --insecure 2> log & trap 'kill -9 $!' EXIT
    until [[ ${line:-} == *listening* ]]; do read -r -u 3 line; done
    dd if=/dev/zero of=log oflag=nonblock bs=4096 || true
    for job in 1 2; do
      counterchain encrypt -k key key -o sealed$job --insecure --workers ${line##* }
    done)");
}

TEST_F(Operator, AFolderInPlaceOfTheShareGetsAHint) {
  const Worker worker = start_worker("--insecure --share share");
  // A second worker that is down must not hide it.
  for (const std::string others : {"", ",127.0.0.1:1 --timeout 1"}) {
    const std::string flags =
        " -k ~/key --shared . --insecure --workers " + worker.address + others;
    for (const char* command : {"encrypt tree/plain -o sealed", "archive tree -o archive"}) {
      refused(fmt::format("cd share/folder; counterchain {}{}", command, flags), 4,
              "hint: --shared must name the share itself");
    }
  }
}

TEST_F(Operator, APermissionErrorGetsAHint) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root can run a worker as another user";
  }
  ok("chmod 755 . share share/folder; chmod 700 share/folder/tree; chgrp 65534 share; cp $(command "
     "-v counterchain-worker) .");
  const auto worker = start(
      "exec setpriv --reuid 65534 --regid 65534 --clear-groups ./counterchain-worker "
      "--listen 127.0.0.1:0 --insecure --share share 2> log");
  ASSERT_TRUE(eventually([&] { return run("grep listening log").status == 0; }));
  const std::string flags =
      " -k key --shared share --insecure --workers $(sed -n 's/.*listening on //p' log)";
  const std::string hint = "Permission denied\nhint: the workers' account must be able to read";
  refused("counterchain encrypt share/folder/tree/plain -o share/sealed" + flags, 4, hint);
  const Outcome archived = run("counterchain archive share/folder/tree -o share/archive" + flags);
  EXPECT_EQ(archived.status, 0);
  EXPECT_THAT(archived.err, HasSubstr(hint));
  refused("counterchain extract share/archive -o share/folder/tree/back" + flags, 4, hint);
}

}  // namespace
}  // namespace counterchain::test
