#include <algorithm>
#include <csignal>
#include <random>
#include <sstream>

#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

// Random edits, updates, prunes and rekeys, some of them killed. The model is the list of snapshots
// that must be there, each with a copy of the tree that it was made of. --gtest_random_seed=N gives
// other histories.
class ArchiveModel : public WithKey, public testing::WithParamInterface<int> {
 protected:
  using Ids = std::vector<std::string>;

  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

  std::string any_file() {
    return fmt::format("tree/{}", one_of({"a", "b", "c", "d/a", "d/b", "e/a"}));
  }

  // Most lie near the edge of a cell.
  std::size_t any_size() {
    const std::size_t edge = below(3) * 256 * kibibyte;
    return edge + one_of<std::size_t>({0, 1, 5000, 256 * kibibyte - 1});
  }

  // The name of a file with new bytes, which may or may not compress.
  std::string any_content() {
    const std::size_t size = below(2) == 0 ? 1 + below(300) : 1 + any_size();
    Bytes bytes = seeded_bytes(size, random_());
    if (below(2) == 0) {
      std::ranges::transform(bytes, bytes.begin(),
                             [](std::uint8_t byte) { return 'a' + byte % 4; });
    }
    const std::string name = fmt::format("content-{}", contents_made_++ % 8);
    write(name, text_of(bytes));
    return name;
  }

  std::string any_edit() {
    const std::string file = any_file();
    const std::string other = any_file();
    const std::string if_two = fmt::format("[[ ! -e {0} || {0} -ef {1} ]] || ", file, other);
    const std::size_t size = any_size();
    switch (below(11)) {
      case 0:
        return fmt::format("cat {} >> {}", any_content(), file);
      case 1:
        return fmt::format("dd if={} of={} seek={} bs=1M oflag=seek_bytes conv=notrunc status=none",
                           any_content(), file, size);
      case 2:
        return fmt::format("truncate -s {} {}", size, file);
      case 3:
        return fmt::format("{}mv {} {}", if_two, file, other);
      case 4:
        return fmt::format("{}ln -f {} {}", if_two, file, other);
      case 5:
        return fmt::format("chmod -R {} tree", one_of({"g+w", "go-w", "o-r", "a+r"}));
      case 6:
        return "rm -f " + file;
      case 7:
        return fmt::format("truncate -s +300K {0}; echo end >> {0}", file);
      case 8:
        return "mv tree/d tree/swapped; mv tree/e tree/d; mv tree/swapped tree/e";
      case 9:
        // Only its ctime shows this one.
        return fmt::format("touch -a {0}; touch -r {0} times; echo {1} 1<> {0}; touch -r times {0}",
                           file, random_());
      default:
        return fmt::format("rm -f {0}; cp {1} {0}", file, any_content());
    }
  }

  // Returns whether it ended by itself.
  bool attempt(const std::string& command) {
    const std::size_t point = below(3) == 0 ? 1 + below(30) : 1'000'000;
    const std::string whole = fmt::format("ODD_COUNT={} {}on fatal {} --trust-archive", point,
                                          below(3) == 0 ? "" : "later ", command);
    history_ += whole + "\n";
    const Outcome outcome = run(whole);
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 128 + SIGKILL)) << outcome.err;
    return outcome.status == 0;
  }

  // Restores and compares each snapshot that is there.
  Ids restored() const {
    std::istringstream lines(ok("restore_all"));
    return {std::istream_iterator<std::string>(lines), {}};
  }

  void edit_and_update() {
    std::string edits;
    for (std::size_t count = below(6); count != 0; --count) {
      edits += any_edit() + "\n";
    }
    history_ += edits;
    ok(edits);
    const char* keys = one_of({"-k key", "-k key", "-r key.pub"});
    const char* flags =
        one_of({"", "", "", "--force", "--compression none", "--segment-size 4KiB"});
    const bool has_ended = attempt(
        fmt::format("counterchain archive tree -o box --update --delete {} {}", keys, flags));
    const Ids found = restored();
    if (has_ended || found.size() > kept_.size()) {
      kept_.push_back(found.empty() ? "" : found.back());
    }
    EXPECT_EQ(found, kept_);
  }

  void prune_some() {
    Ids left = kept_;
    std::string rule;
    if (const std::size_t count = 1 + below(3); count < left.size() && below(2) == 0) {
      rule = fmt::format(" --snapshot latest~{}", count - 1);
      left.erase(left.end() - static_cast<std::ptrdiff_t>(count));
    } else {
      rule = fmt::format(" --keep-last {}", count);
      left.erase(left.begin(),
                 left.end() - static_cast<std::ptrdiff_t>(std::min(count, left.size())));
    }
    const bool has_ended = attempt(prune + rule);
    const Ids found = restored();
    EXPECT_THAT(found, testing::IsSupersetOf(left));
    EXPECT_THAT(found, testing::IsSubsetOf(has_ended ? left : kept_));
    kept_ = found;
  }

  void change_key() {
    const std::string rekey = "counterchain rekey box --new-key next";
    ok("counterchain keygen -o next");
    if (!attempt(rekey + " -k key")) {
      ok(fmt::format("{0} -k key --trust-archive || {0} -k next --trust-archive", rekey));
    }
    refused("counterchain snapshots box -k key", 5, "wrong key");
    ok("mv next key; mv next.pub key.pub");
    EXPECT_EQ(restored(), kept_);
  }

  void live(int steps) {
    ok("mkdir tree/d tree/e; echo stays > tree/note; ln -s a tree/link; $archive");
    kept_ = restored();
    for (; steps != 0 && !HasFailure(); --steps) {
      const std::size_t choice = below(10);
      if (choice == 0) {
        change_key();
      } else if (choice <= 2 || kept_.size() > 4) {
        prune_some();
      } else {
        edit_and_update();
      }
    }
    ASSERT_FALSE(HasFailure()) << history_;
    EXPECT_EQ(
        ok("$update --delete --trust-archive; $prune --keep-last 1 --trust-archive; spare_packs"),
        "")
        << history_;
    expect_whole();
  }

 private:
  std::mt19937_64 random_{
      static_cast<std::uint64_t>(100 * GTEST_FLAG_GET(random_seed) + GetParam())};
  Ids kept_;
  std::string history_;
  unsigned contents_made_ = 0;
};

TEST_P(ArchiveModel, EveryKeptSnapshotRestoresExactlyAfterEachStep) { live(35); }

INSTANTIATE_TEST_SUITE_P(Seeds, ArchiveModel, testing::Range(0, 2));

}  // namespace
}  // namespace counterchain::test
