#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "common/base/caller.hpp"
#include "common/base/child.hpp"
#include "common/base/file.hpp"
#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

using Embedding = WithKeys;
using testing::ElementsAre;
using testing::IsEmpty;

TEST_F(Embedding, EightThreadsWithAnEngineEachShareNothing) {
  write_file(directory / "plain", plain);
  std::vector<std::jthread> threads;
  for (const std::string name : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
    threads.emplace_back([&, name] {
      Engine own(name < "c" ? on_local_workers(2) : EngineSettings{.placement = {.threads = 2}});
      const std::string path = directory / name;
      own.keygen(path + ".key", {.key_passphrase = typed(name), .cost = cheap});
      const Keys second{.keys = {path + ".key"},
                        .key_passphrase = [&](const auto&) { return typed(name)(); }};
      for (int round = 0; round < 5; ++round) {
        own.seal(directory / "plain", Sink::file(path, true), keys,
                 {.segment_size = small_segment});
        own.rekey(path, keys, second);
        EXPECT_THAT(own.verify(path, second).damage, IsEmpty());
        EXPECT_EQ(Reader(path, second).size(), plain.size());
        own.open(path, Sink::file(path + ".out", true), second);
        EXPECT_EQ(read_file(path + ".out"), plain);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(directory.names().size(), 1 + 8 * 4);
}

TEST_F(Embedding, LocalWorkersOutliveTheThreadThatStartedThemAndEndWithTheEngine) {
  {
    std::vector<std::string> warnings;
    EngineSettings settings = on_local_workers(2);
    settings.notify = [&](Notice notice, const std::string& text) {
      if (notice != Notice::detail) {
        warnings.push_back(text);
      }
    };
    engine = Engine(settings);
    Bytes bytes;
    std::jthread([&] { bytes = sealed(plain); }).join();
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), 0);
    EXPECT_EQ(opened(Source::memory(bytes), keys), plain);
    EXPECT_THAT(warnings, IsEmpty());
    engine = Engine();
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(Embedding, AJobLeavesSignalsAndTheUmaskAloneAndPrintsNothing) {
  const auto on_child = std::signal(SIGCHLD, SIG_IGN);
  // A shell's background job starts with this one ignored.
  const auto on_interrupt = std::signal(SIGINT, SIG_DFL);
  const mode_t mask = umask(027);
  testing::internal::CaptureStderr();
  engine = Engine(on_local_workers(1));
  write_file(directory / "sealed", sealed(plain));
  // This has a warning to give.
  engine.open(directory / "sealed", directory / "out", keys, {.length = mebibyte});
  engine = Engine();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(umask(mask), 027);
  EXPECT_EQ(std::signal(SIGCHLD, on_child), SIG_IGN);
  EXPECT_EQ(std::signal(SIGINT, on_interrupt), SIG_DFL);
  EXPECT_EQ(read_file(directory / "out"), plain);
}

TEST_F(Embedding, EverySourceGoesToEverySink) {
  const Bytes bytes = sealed(plain);
  write_file(directory / "sealed", bytes);
  const File file = File::open(directory / "sealed", O_RDONLY);
  const auto read_at = [&, own = std::this_thread::get_id()](std::uint64_t offset,
                                                             MutableBytes out) {
    EXPECT_EQ(std::this_thread::get_id(), own);
    file.read(out, offset);
  };
  for (const Source& source :
       {Source(directory / "sealed"), Source::memory(bytes), Source::descriptor(file.descriptor()),
        trickling(bytes), Source::seekable(bytes.size(), read_at),
        Source::command("cat '" + directory / "sealed" + "'")}) {
    Bytes in_memory;
    Bytes streamed;
    const File out(open((directory / "direct").c_str(), O_CREAT | O_TRUNC | O_WRONLY, 0600), "out");
    for (const Sink& sink : {Sink::file(directory / "named", true), Sink::memory(in_memory),
                             Sink::descriptor(out.descriptor()),
                             Sink::stream([&](ByteView more) { append(streamed, more); })}) {
      lseek(file.descriptor(), 0, SEEK_SET);
      EXPECT_EQ(engine.open(source, sink, keys).bytes, plain.size());
    }
    for (const Bytes& result :
         {read_file(directory / "named"), in_memory, read_file(directory / "direct"), streamed}) {
      EXPECT_EQ(result, plain);
    }
  }
}

TEST_F(Embedding, ADescriptorMovesOnlyWhenAJobSucceeds) {
  write_file(directory / "plain", plain);
  write_file(directory / "out", {});
  const File file = File::open(directory / "plain", O_RDONLY);
  const Source source = Source::descriptor(file.descriptor());
  EXPECT_TRUE(
      fails(Failure::usage, "exists", [&] { engine.seal(source, directory / "out", keys); }));
  EXPECT_EQ(engine.seal(source, Sink::file(directory / "out", true), keys).bytes, plain.size());
  EXPECT_EQ(lseek(file.descriptor(), 0, SEEK_CUR), plain.size());
}

TEST_F(Embedding, ALocalWorkerThatDiesBetweenJobsIsReplaced) {
  engine = Engine(on_local_workers(1));
  const Bytes bytes = sealed(plain);
  const pid_t worker = only_child();
  kill(worker, SIGKILL);
  Caller().wait_until([&] { return has_exited(worker); });
  EXPECT_EQ(opened(Source::memory(bytes), keys), plain);
}

TEST_F(Embedding, WhatACallbackThrowsPassesThroughAndLeavesNothing) {
  const auto fail = [](auto&&...) -> std::size_t { throw 7; };
  const std::string out = directory / "out";
  EXPECT_THROW(engine.seal(Source::stream(fail), out, keys), int);
  EXPECT_THROW(engine.seal(Source::seekable(100, fail), out, keys), int);
  EXPECT_THROW(engine.seal(Source::memory(plain), Sink::stream(fail), keys), int);
  EXPECT_THROW(engine.seal(Source::memory(plain), out, keys, {}, {.progress = fail}), int);
  EXPECT_THAT(directory.names(), IsEmpty());
  EXPECT_EQ(opened(Source::memory(sealed(plain)), keys), plain);
}

TEST_F(Embedding, MemoryIsAssignedOnlyOnSuccessAndMayBeTheSource) {
  Bytes bytes = sealed(plain);
  bytes.back() ^= 1;
  const Bytes damaged = bytes;
  const auto open_in_place = [&] { engine.open(Source::memory(bytes), Sink::memory(bytes), keys); };
  EXPECT_TRUE(fails(Failure::damaged, "segment 10", open_in_place));
  EXPECT_EQ(bytes, damaged);
  bytes.back() ^= 1;
  open_in_place();
  EXPECT_EQ(bytes, plain);
}

TEST_F(Embedding, TheFirstThingThatIsWrongDecidesTheFailure) {
  engine = Engine({.placement = {.local = 1, .worker_program = directory / "no-worker"}});
  const auto open = [&](const Keys& with) {
    engine.open(directory / "in", directory / "out", with);
  };
  write_file(directory / "out", {});
  EXPECT_TRUE(fails(Failure::usage, "no key", [&] { open({}); }));
  EXPECT_TRUE(fails(Failure::io, "/in", [&] { open(other_keys); }));
  Engine().seal(Source::memory(plain), directory / "in", keys);
  EXPECT_TRUE(fails(Failure::usage, "already exists", [&] { open(other_keys); }));
  std::filesystem::remove(directory / "out");
  EXPECT_TRUE(fails(Failure::wrong_key, "wrong key", [&] { open(other_keys); }));
  EXPECT_TRUE(fails(Failure::workers, "no-worker", [&] { open(keys); }));
  EXPECT_THAT(directory.names(), ElementsAre("in"));
}

TEST_F(Embedding, ThePoliciesOfTheCommandsHold) {
  const std::string key = directory / "key";
  const std::string in = directory / "in";
  engine.keygen(key);
  write_file(in, plain);
  EXPECT_TRUE(fails(Failure::usage, "is weak", [&] {
    engine.seal(in, directory / "out", keys, {.scheme = {.cipher = "des"}});
  }));
  for (const std::string& out : {in, key, key + ".pub"}) {
    EXPECT_TRUE(fails(Failure::usage, "the same file", [&] {
      engine.seal(in, Sink::file(out, true), {.keys = {key}, .recipients = {key + ".pub"}});
    }));
  }
  for (const Placement& placement : {Placement{.threads = 0}, Placement{.threads = 1, .local = 1},
                                     Placement{.workers = "127.0.0.1:1"}, Placement{.shared = "/"},
                                     Placement{.local = 1, .node_speed = NAN}}) {
    EXPECT_TRUE(fails(Failure::usage, "--", [&] { const Engine wrong({.placement = placement}); }));
  }
}

TEST_F(Embedding, ASecondJobAtOnceIsRefused) {
  int calls = 0;
  engine.verify(Source::memory(sealed(plain)), keys, {.progress = [&](auto...) {
                  ++calls;
                  EXPECT_TRUE(fails(Failure::usage, "another job", [&] { sealed(plain); }));
                }});
  EXPECT_GT(calls, 0);
}

TEST_F(Embedding, ProgressRisesToTheTotal) {
  std::vector<std::uint64_t> seen;
  engine.seal(Source::memory(plain), directory / "out", keys, {.segment_size = 64},
              {.progress = [&](std::uint64_t done, std::optional<std::uint64_t> total) {
                EXPECT_EQ(total, plain.size());
                seen.push_back(done);
              }});
  EXPECT_TRUE(std::ranges::is_sorted(seen));
  EXPECT_EQ(seen.back(), plain.size());
}

}  // namespace
}  // namespace counterchain::test
