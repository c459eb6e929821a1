#include "coordinator/io/read_ahead.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include <thread>

#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

bool is_cached(const File& file, std::uint64_t offset) {
  void* page =
      mmap(nullptr, 1, PROT_READ, MAP_SHARED, file.descriptor(), static_cast<off_t>(offset));
  unsigned char state = 0;
  EXPECT_EQ(mincore(page, 1, &state), 0);
  munmap(page, 1);
  return (state & 1) != 0;
}

TEST(ReadAhead, CachesWhatFollowsTheExpectedBytes) {
  const ScratchDirectory scratch;
  write_file(scratch / "cold", Bytes(24 * mebibyte, 1));
  const File file = File::open(scratch / "cold", O_RDONLY);
  file.sync();
  file.leave_cache();
  std::uint8_t byte = 0;
  const iovec one_byte{&byte, 1};
  if (preadv2(file.descriptor(), &one_byte, 1, 0, RWF_NOWAIT) >= 0 || errno != EAGAIN) {
    GTEST_SKIP() << "the temporary directory is not on a local disk";
  }
  ReadAhead ahead(file);
  ahead.expect(0, 2 * mebibyte);
  ahead.expect(2 * mebibyte, 2 * mebibyte);
  for (int wait = 0; wait < 3000 && !is_cached(file, 19 * mebibyte); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_TRUE(is_cached(file, 19 * mebibyte));
}

}  // namespace
}  // namespace counterchain::test
