#pragma once

#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {

// A key, and the directory `tree`, which fills four packs.
class WithTree : public Program {
 protected:
  WithTree() {
    ok("counterchain keygen -o key; mkdir -p tree/docs/old");
    write_random("tree/big", 6 * mebibyte + 5);
    write_random("tree/docs/a", 3000, 2);
    write_random("tree/docs/old/b", 70'000, 3);
    write("tree/note", "first");
  }

  // Expects that the archive verifies, restores that tree, and holds nothing else.
  void expect_whole(std::string_view tree = "tree", std::string_view keys = "-k key") const {
    EXPECT_EQ(ok(fmt::format(R"(
      counterchain verify {1} box; rm -rf out; counterchain extract {1} box -o out
      rsync -anciHAX --delete --modify-window=-1 {0}/ out/; ls -A box; ls -A box/packs | wc -l)",
                             tree, keys)),
              "index\nindex.copy\nkey\nkey.copy\npacks\n" +
                  ok(fmt::format("counterchain decrypt {} box/key | sed -n 1p > index.key; "
                                 "counterchain decrypt -qk index.key box/index | grep -c '^pack '",
                                 keys)));
  }

  // Returns the value of that field of --stats.
  std::string field_after(const std::string& command, std::string_view field) const {
    return ok(fmt::format("{} --stats stats; jq -j .{} stats", command, field));
  }

  // The name of the pack that holds the start of that file.
  std::string pack_of(std::string_view path) const {
    return ok(fmt::format(R"(
      counterchain decrypt -k key box/key | sed -n 1p > index.key
      counterchain decrypt -qk index.key box/index | awk '
        $1 == "pack" {{ name[packs++] = $2 }}
        found {{ printf "box/packs/%s", name[$4]; found = 0 }}
        $1 == "file" && $2 == "{}" {{ found = 1 }}')",
                          path));
  }

  void flip_byte(const std::string& name, std::size_t offset) const {
    std::string bytes = read(name);
    bytes.at(offset) ^= 1;
    write(name, bytes);
  }

  std::string listing() const {
    return ok("counterchain list -k key box --json | jq -j '[.[].path] | join(\" \")'");
  }

  // Everything in the archive, with its content.
  std::string contents() const { return ok("find box -type f | sort | xargs sha256sum"); }

  const std::string archive = "counterchain archive tree -o box -k key --threads 2";
  const std::string update = archive + " --update";
  const std::string extract = "counterchain extract box -o out -k key";
  const std::string verify = "counterchain verify box -k key";
};

}  // namespace counterchain::test
