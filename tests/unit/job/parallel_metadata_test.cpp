#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <random>
#include "coordinator/archive/archive.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/pool/thread_pool.hpp"
#include "tests/support/data.hpp"
#include "tests/unit/schedule/faulty_pool.hpp"

namespace counterchain::test {
namespace {

// Until it goes, root is refused what a mode forbids, on this thread and those that it starts.
class WithoutPrivilege {
 public:
  WithoutPrivilege() {
    syscall(SYS_capget, &header_, before_.data());
    auto fewer = before_;
    fewer[0].effective &= ~(1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
    syscall(SYS_capset, &header_, fewer.data());
  }
  WithoutPrivilege(const WithoutPrivilege&) = delete;
  WithoutPrivilege& operator=(const WithoutPrivilege&) = delete;
  ~WithoutPrivilege() { syscall(SYS_capset, &header_, before_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> before_{};
};

class ParallelMetadata : public testing::Test {
 protected:
  ParallelMetadata() {
    make_folder("tree");
    for (unsigned number = 0; number < 40; ++number) {
      // Around a slash, the order of an index is not that of the bytes.
      const std::string folder =
          fmt::format("tree/{}{}", number / 4, std::array{"", ".", " \n\xff", "0"}.at(number % 4));
      make_folder(folder);
      for (const char* name : {"-", "a\\x", "\xc3\xa9", "empty"}) {
        files.open(folder + "/" + name, O_WRONLY | O_CREAT, 0640)
            .write(seeded_bytes(name[0] == 'e' ? 0 : number * 99 + 1, number));
      }
      fs::create_symlink("-", scratch.path() / folder / "link");
      fs::create_hard_link(scratch.path() / folder / "-",
                           scratch.path() / "tree" / fmt::format("hard{}", number));
    }
  }

  ~ParallelMetadata() override {
    for (const std::string& name : names_in(scratch.path())) {
      or_nothing([&] { return remove_tree(files, name), true; });
    }
  }

  void make_folder(const std::string& path) {
    const auto [directory, name] = files.place_of(path);
    EXPECT_EQ(mkdirat(directory, name.c_str(), 0750), 0) << path;
  }

  ArchiveContext context_with(Pool& pool, std::shared_ptr<Crew> crew,
                              bool is_shared = false) const {
    const auto nodes = [&pool] { return Nodes{pool, {}}; };
    return {.shared = is_shared ? scratch.path() : "",
            .workers_are_own = true,
            .start = [nodes](const std::string&, std::uint64_t, std::uint64_t) { return nodes(); },
            .count_files = [](std::uint64_t) {},
            .nodes = nodes,
            .crew = std::move(crew)};
  }

  // All that a new archive of that tree says of each entry, but for where it lies. Then its
  // failures.
  std::vector<std::string> snapshot_of(const std::string& tree, const ArchiveContext& context,
                                       bool with_identity = true) {
    remove_tree(files, "box");
    const ArchiveOutcome outcome =
        write_archive(scratch / tree, scratch / "box", {}, access, context);
    std::vector<std::string> lines;
    const OpenArchive opened(scratch / "box", latest_snapshot, access, context.caller);
    lines.reserve(opened.index.entries.size() + outcome.failures.size());
    for (const IndexEntry& entry : opened.index.entries) {
      lines.push_back(fmt::format("{} {:o} {} {} {} {} {} {} {}", entry.path, entry.mode,
                                  entry.owner, entry.link, entry.size,
                                  nanoseconds_of(entry.modified), with_identity ? entry.inode : 0,
                                  entry.more().target, entry.cells.size()));
    }
    for (const auto& [path, cause] : outcome.failures) {
      lines.push_back(cause);
    }
    return lines;
  }

  void expect_restored(const ArchiveContext& context, const std::vector<std::string>& expected) {
    remove_tree(files, "out");
    const ArchiveOutcome outcome =
        extract_archive(scratch / "box", scratch / "out", {}, access, {}, context);
    EXPECT_TRUE(outcome.failures.empty() && outcome.damage.empty());
    EXPECT_EQ(read_file(scratch / "out/9./-"), read_file(scratch / "tree/9./-"));
    EXPECT_TRUE(snapshot_of("out", alone, false) == expected);
  }

  ScratchDirectory scratch{"/dev/shm"};
  Beneath files{scratch.path().string()};
  Access access{{.keys = {UserKey(Secret(seeded_bytes(32, 7)))}}};
  std::unique_ptr<Pool> one_thread = make_thread_pool(1, {});
  ArchiveContext alone = context_with(*one_thread, std::make_shared<Crew>(1));
};

TEST_F(ParallelMetadata, ManyThreadsGiveTheSnapshotThatOneDoes) {
  std::string deep = "tree";
  for (int depth = 0; depth < 2000; ++depth) {
    make_folder(deep += "/d");
  }
  files.open(deep + "/bottom", O_WRONLY | O_CREAT, 0600).write(bytes_of("bottom"));
  const std::unique_ptr<Pool> threads = make_thread_pool(3, {});
  // To this crew every call is slow.
  const ArchiveContext many = context_with(*threads, std::make_shared<Crew>(16, 3, 0));
  const std::vector<std::string> expected = snapshot_of("tree", alone, false);
  EXPECT_EQ(expected.size(), 1 + 40 * 7 + 2001);
  EXPECT_TRUE(snapshot_of("tree", many, false) == expected);
  expect_restored(many, expected);

  remove_tree(files, "tree/d");
  fs::permissions(scratch / "tree/3", fs::perms::none);
  fs::permissions(scratch / "tree/4.", fs::perms::owner_read);
  fs::permissions(scratch / "tree/5/a\\x", fs::perms::none);
  {
    const WithoutPrivilege as_any_user;
    const std::unique_ptr<Pool> another = make_thread_pool(1, {});
    const std::vector<std::string> with_failures =
        snapshot_of("tree", context_with(*another, alone.crew));
    EXPECT_THAT(with_failures,
                testing::Contains(testing::HasSubstr("Permission denied")).Times(1 + 5 + 1));
    const std::unique_ptr<Pool> others = make_thread_pool(3, {});
    EXPECT_EQ(snapshot_of("tree", context_with(*others, many.crew)), with_failures);
  }
  fs::permissions(scratch / "tree/3", fs::perms::owner_all);
  fs::permissions(scratch / "tree/4.", fs::perms::owner_all);
}

TEST_F(ParallelMetadata, WorkersThatFailChangeNothingWhileOneIsHealthy) {
  const std::vector<std::string> expected = snapshot_of("tree", alone, false);
  for (std::uint64_t seed = 0; seed < 25 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    FaultyPool pool(4);
    for (int count = 0; count < 12; ++count) {
      const double time = 0.01 * static_cast<double>(random() % 1200);
      const std::size_t node = random() % 4;
      pool.plan(time, node,
                node == 0 ? FaultyPool::Fault::garbles
                          : static_cast<FaultyPool::Fault>(random() % FaultyPool::survivable));
    }
    const ArchiveContext shared = context_with(pool, alone.crew, true);
    EXPECT_EQ(snapshot_of("tree", shared, false), expected);
    expect_restored(shared, expected);
  }
}

}  // namespace
}  // namespace counterchain::test
