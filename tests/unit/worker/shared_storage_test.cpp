#include "worker/shared_storage.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "common/base/hash.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

namespace fs = std::filesystem;

class Share : public testing::Test {
 protected:
  Share() {
    fs::create_directories(scratch / "share/sub");
    write_file(scratch / "share/sub/in", content);
    write_file(scratch / "outside", content);
    write_file(scratch / ("share/" + output), {});
    files = {"sub/in", output, content.size(),
             File::open(scratch / "share/sub/in", O_RDONLY).stamp().modified_nanoseconds,
             copy_of(sha256({content}))};
  }

  // Copies ten bytes, as a task would.
  void copy(const std::function<void()>& meanwhile = [] {}) const {
    SharedStorage storage(scratch / "share", files);
    Bytes bytes(10);
    storage.read(5, bytes);
    meanwhile();
    storage.write(0, bytes);
  }

  Bytes written() const { return read_file(scratch / ("share/" + output)); }

  ScratchDirectory scratch;
  Bytes content = seeded_bytes(100, 1);
  std::string output = temporary_file_name();
  SharedFiles files;
};

TEST_F(Share, ReadsAndWritesItsRange) {
  copy();
  EXPECT_EQ(written(), copy_of(ByteView(content).subspan(5, 10)));
}

TEST_F(Share, NoPathLeadsOut) {
  fs::create_symlink(scratch / "outside", scratch / "share/link");
  fs::create_directory_symlink(scratch.path(), scratch / "share/up");
  mkfifo((scratch / "share/fifo").c_str(), 0600);
  for (const std::string& path :
       {scratch / "outside", std::string("../outside"), std::string("sub/../../outside"),
        std::string("link"), std::string("up/outside"), std::string("fifo"), std::string()}) {
    files.input = path;
    EXPECT_TRUE(fails(Failure::workers, "", [&] { copy(); })) << path;
    EXPECT_FALSE(fails(Failure::workers, "another file", [&] { copy(); })) << path;
  }
}

TEST_F(Share, OnlyAnExistingTemporaryFileIsWritten) {
  const std::string link = temporary_file_name();
  fs::create_symlink(scratch / "outside", scratch / ("share/" + link));
  for (const std::string& path :
       {std::string("sub/in"), temporary_file_name(), link, "../share/" + output}) {
    files.output = path;
    EXPECT_TRUE(fails(Failure::workers, "", [&] { copy(); })) << path;
  }
  EXPECT_EQ(read_file(scratch / "share/sub/in"), content);
  EXPECT_EQ(read_file(scratch / "outside"), content);
}

TEST_F(Share, AnotherFileOrAChangedOneIsNoticedBeforeWriting) {
  const SharedFiles right = files;
  files.input_sample[0] ^= 1;
  EXPECT_TRUE(fails(Failure::workers, "another file", [&] { copy(); }));
  files = right;
  EXPECT_TRUE(fails(Failure::workers, "another file",
                    [&] { copy([&] { write_file(scratch / "share/sub/in", Bytes(101)); }); }));
  EXPECT_EQ(written(), Bytes());
}

TEST_F(Share, ACoarserClockShowsTheSameFile) {
  const std::array<timespec, 2> times{{{1'700'000'000, 123'456'789}, {1'700'000'000, 123'456'789}}};
  ASSERT_EQ(utimensat(AT_FDCWD, (scratch / "share/sub/in").c_str(), times.data(), 0), 0);
  constexpr std::int64_t second = 1'700'000'000'000'000'000;
  for (const std::int64_t seen : {123'456'700, 123'456'800, 123'456'000, 123'000'000, 0}) {
    files.input_modified_nanoseconds = second + seen;
    EXPECT_NO_THROW(copy()) << seen;
  }
  for (const std::int64_t other : {123'456'788, 123'456'600, 2'000'000'000}) {
    files.input_modified_nanoseconds = second + other;
    EXPECT_TRUE(fails(Failure::workers, "another file", [&] { copy(); })) << other;
  }
}

TEST_F(Share, ALeaseIsWaitedOut) {
  std::signal(SIGIO, SIG_IGN);
  const File leased = File::open(scratch / "share/sub/in", O_RDONLY);
  if (fcntl(leased.descriptor(), F_SETLEASE, F_WRLCK) != 0) {
    GTEST_SKIP() << "this file system has no leases";
  }
  const std::jthread holder([&](const std::stop_token& stop) {
    while (fcntl(leased.descriptor(), F_GETLEASE) == F_WRLCK && !stop.stop_requested()) {
      usleep(1000);
    }
    fcntl(leased.descriptor(), F_SETLEASE, F_UNLCK);
  });
  copy();
  EXPECT_EQ(written().size(), 10);
}

}  // namespace
}  // namespace counterchain::test
