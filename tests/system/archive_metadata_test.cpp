#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

class ArchiveMetadata : public WithKey {
 protected:
  // In 40 directories.
  void grow_to(unsigned files_in_each) const {
    ok(fmt::format(R"sh(for folder in tree/{{1..40}}; do
        mkdir -p $folder; for file in $folder/{{1..{}}}; do echo $file > $file; done
      done)sh",
                   files_in_each));
  }

  struct Calls {
    std::uint64_t count;
    std::uint64_t most_at_once;
  };

  // The coordinator's own, of archiving, an idle update and extracting.
  std::vector<Calls> calls_with(const std::string& flags) const {
    std::vector<Calls> all;
    ok("rm -rf box out");
    for (const char* job :
         {"archive tree -o box", "archive tree -o box --update", "extract box -o out"}) {
      const auto process = start(fmt::format(
          "ODD_TIME=$((EPOCHSECONDS + 3600)) on sluggish exec counterchain {} -k key {}", job,
          flags));
      const Outcome outcome = process->wait();
      EXPECT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_EQ(outcome.err, "");
      const std::string log = "calls-" + std::to_string(process->id());
      all.push_back({std::stoull(ok("wc -l < " + log)),
                     std::stoull(ok("sort -n " + log + " | tail -n 1; rm calls-*"))});
    }
    EXPECT_EQ(ok("rsync -anciHAX --delete --modify-window=-1 tree/ out/"), "");
    return all;
  }

  void expect_round_trip(const std::string& flags) const {
    ok("counterchain archive tree -o box -k key --update --delete " + flags +
       "; test ! -e out || chmod -R u+rwX out; rm -rf out; $extract " + flags);
    EXPECT_EQ(ok("rsync -anciHAX --delete --modify-window=-1 tree/ out/"), "");
  }
};

TEST_F(ArchiveMetadata, SlowCallsOverlapAsFarAsThreadsAllows) {
  grow_to(5);
  for (const Calls& calls : calls_with("")) {
    EXPECT_GE(calls.most_at_once, 8);
  }
  // The job's own thread and the journal's also make some.
  for (const Calls& calls : calls_with("--threads 2")) {
    EXPECT_LE(calls.most_at_once, 5);
  }
}

TEST_F(ArchiveMetadata, WithASharedDirectoryTheCoordinatorsCallsDoNotGrowWithTheFiles) {
  grow_to(2);
  const std::vector<Calls> few = calls_with("--local 2 --shared .");
  grow_to(22);
  const std::vector<Calls> many = calls_with("--local 2 --shared .");
  for (std::size_t job = 0; job < few.size(); ++job) {
    // There are 800 more files, and a few more packs.
    EXPECT_LT(many[job].count, few[job].count + 80) << job;
  }
}

TEST_F(ArchiveMetadata, WorkersKeepAllThatTheCoordinatorWould) {
  ok(R"(rmdir tree; bash "$data/../system/awkward_tree.sh" tree; mkdir tree/more; cd tree/more
    for n in {1..40}; do mkdir $n; : > $n/empty; ln -s $n $n/link; ln -P $n/link $n/too; echo $n > $n/file; setfattr -n user.n -v $n $n $n/{empty,file}; done)");
  expect_round_trip("--local 2 --shared .");
  expect_round_trip("--local 2 --shared . --force --recheck");
  const Worker deployed = start_worker("--insecure --share .");
  expect_round_trip("--force --insecure --shared . --workers " + deployed.address);
}

TEST_F(ArchiveMetadata, AWorkerWithAnotherTreeDoesNotWalkForIt) {
  grow_to(1);
  ok("mkdir other; cp -a tree other; rm other/tree/7/1");
  const Worker worker = start_worker("--insecure --share other");
  EXPECT_THAT(
      ok("counterchain archive tree -o box -k key --dry-run --insecure --shared . --workers " +
         worker.address),
      testing::HasSubstr("7/1"));
}

TEST_F(ArchiveMetadata, AWorkerThatSeesLessOfTheFilesIsNotBelieved) {
  if (geteuid() != 0) {
    GTEST_SKIP() << "only root has attributes in `trusted.`";
  }
  grow_to(1);
  ok("chown 1000:1001 tree/*/1; setfattr -n trusted.mark -v 1 tree/* tree/*/1");
  for (const char* way : {"setpriv --bounding-set=-sys_admin", "unshare --map-root-user"}) {
    write("worker", fmt::format("#!/bin/sh\nexec {} counterchain-worker \"$@\"\n", way));
    ok("chmod +x worker; rm -rf box");
    expect_round_trip("--local 2 --shared . --worker-program ./worker");
  }
}

TEST_F(ArchiveMetadata, AFileThatNobodyCanReadCostsAWorkerNoPack) {
  grow_to(1);
  const auto job =
      start("chmod 0 tree/7/1; on logged exec " +
            without_privilege(
                "counterchain archive tree -o box -k key --local 1 --shared . --stats stats"));
  EXPECT_EQ(job->wait().status, 3);
  const std::string writes =
      ok(fmt::format("wc -l < writes-{}; rm -r box; chmod 644 tree/7/1", job->id()));
  const auto sound = start(
      "on logged exec counterchain archive tree -o box -k key --local 1 --shared . --stats other");
  EXPECT_EQ(sound->wait().status, 0);
  EXPECT_EQ(ok(fmt::format("wc -l < writes-{}", sound->id())), writes) << "the coordinator's own";
  EXPECT_EQ(ok("jq -c '[.failures[].path]' stats"), "[\"7/1\"]\n");
}

TEST_F(ArchiveMetadata, ADiskThatOnlyTheCoordinatorHasMountedIsStored) {
  if (run("unshare -m true").status != 0) {
    GTEST_SKIP() << "this user cannot mount";
  }
  grow_to(1);
  const Worker worker = start_worker("--insecure --share .");
  ok("unshare -m sh -ec 'mount -t tmpfs none tree/7; echo disk > tree/7/new; "
     "counterchain archive tree -o box -k key --insecure --shared . --workers " +
     worker.address + "'");
  EXPECT_EQ(listing("7"), "7 7/new");
}

}  // namespace
}  // namespace counterchain::test
