#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include "tests/system/program.hpp"

namespace counterchain::test {

// Root could otherwise read and write everything.
inline std::string without_privilege(const std::string& command) {
  return geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-dac_read_search " + command
                        : command;
}

// A key, and commands for the directory `tree` and the archive `box`. Scripts have them as
// variables, beside the functions of archive_tools.sh and `$data`, which is tests/data.
class WithKey : public Program {
 protected:
  WithKey() {
    prelude = fmt::format(
        "data='{}'; source \"$data/../system/archive_tools.sh\"\n"
        "archive='{}' update='{}' extract='{}' verify='{}' prune='{}'\n",
        data_file("").string(), archive, update, extract, verify, prune);
    ok("counterchain keygen -o key; mkdir tree");
  }

  // Makes `key` the stored archives' key, and `box` a copy of one.
  void take_sample(std::string_view name) const {
    ok(fmt::format(R"(rm -rf box; cp -r "$data/{}" box; cp "$data"/format-1/test.key.pub key.pub
                      install -m 600 "$data"/format-1/test.key key)",
                   name));
  }

  // Expects that the archive verifies, restores that tree, and holds no stray files.
  void expect_whole(std::string_view tree = "tree", std::string_view keys = "-k key") const {
    EXPECT_EQ(ok(fmt::format(R"(
      counterchain verify {1} box; rm -rf out; counterchain extract {1} box -o out
      rsync -anciHAX --delete --modify-window=-1 {0}/ out/; strays)",
                             tree, keys)),
              "");
  }

  // Returns the value of that field of --stats.
  std::string field_after(const std::string& command, std::string_view field) const {
    return ok(fmt::format("{} --stats stats; jq -j .{} stats", command, field));
  }

  std::uint64_t new_bytes_of(const std::string& command) const {
    return std::stoull(field_after(command, "bytes"));
  }

  // Adds 12 MiB to the tree, of which a run with those keys stores some packs.
  void run_out_of_space(const std::string& keys = "-k key") const {
    write_random("tree/big", 12 * mebibyte);
    refused(
        "ODD_COUNT=30 on full counterchain archive tree -o box --update --threads 1 --pack-size "
        "1MiB " +
            keys,
        3, "No space left");
  }

  std::string pack_of(const std::string& path) const { return ok("pack_of " + path); }
  std::uint64_t size_of_packs() const { return std::stoull(ok("cat box/packs/* | wc -c")); }

  void flip_byte(const std::string& name, std::size_t offset) const {
    std::string bytes = read(name);
    bytes.at(offset) ^= 1;
    write(name, bytes);
  }

  std::string listing(const std::string& flags = {}) const {
    return ok("counterchain list -k key box --json " + flags +
              R"( | jq -j '[.[].path] | join(" ")')");
  }

  // That field of each snapshot.
  std::string of_snapshots(const std::string& field) const {
    return ok("counterchain snapshots -k key box --json | jq -jc 'map(" + field + ")'");
  }

  // Everything in the archive, with its content.
  std::string contents() const { return ok("find box -type f | sort | xargs sha256sum"); }

  const std::string archive = "counterchain archive tree -o box -k key --threads 2";
  const std::string update = archive + " --update";
  const std::string extract = "counterchain extract box -o out -k key";
  const std::string verify = "counterchain verify box -k key";
  const std::string prune = "counterchain prune box -k key";
};

// Its `tree` fills four packs.
class WithTree : public WithKey {
 protected:
  WithTree() {
    ok("mkdir -p tree/docs/old");
    write_random("tree/big", 6 * mebibyte + 5);
    write_random("tree/docs/a", 3000, 2);
    write_random("tree/docs/old/b", 70'000, 3);
    write("tree/note", "first");
  }
};

}  // namespace counterchain::test
