#include "coordinator/archive/excludes.hpp"

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Excluding : public WithBox {
 protected:
  // Those that end in a slash are directories.
  Strings left_out(const Strings& patterns, Strings paths) const {
    Excludes excludes(patterns, source);
    std::erase_if(paths, [&](const std::string& path) {
      return !excludes.match(normal_path(path), [&] { return path.ends_with('/'); });
    });
    return paths;
  }

  std::string refusal_for(const std::string& pattern) const {
    return refusal_of(Failure::usage, [&] { left_out({pattern}, {}); });
  }
};

TEST_F(Excluding, ANameMatchesAtAnyDepth) {
  const Strings paths{"a.tmp", "d/.tmp", "d/e.tmp/", "a.tmp2", "tmp"};
  for (const char* pattern : {"*.tmp", "**/*.tmp", "*.tmp  "}) {
    EXPECT_THAT(left_out({pattern}, paths), ElementsAre("a.tmp", "d/.tmp", "d/e.tmp/")) << pattern;
  }
  EXPECT_THAT(left_out({"a\\ "}, {"a", "a "}), ElementsAre("a "));
  EXPECT_THAT(left_out({"[ab]"}, {"a", "[ab]", "ab"}), ElementsAre("a", "[ab]"));
}

TEST_F(Excluding, ALastSlashMeansDirectoriesAndAnyOtherAPath) {
  EXPECT_THAT(left_out({"build/"}, {"build/", "d/build/", "e/build"}),
              ElementsAre("build/", "d/build/"));
  EXPECT_THAT(left_out({"/cache"}, {"cache", "d/cache"}), ElementsAre("cache"));
  EXPECT_THAT(left_out({"logs/*.gz"}, {"logs/a.gz", "logs/d/a.gz", "d/logs/a.gz"}),
              ElementsAre("logs/a.gz"));
}

TEST_F(Excluding, TwoStarsStandForAnyNumberOfNames) {
  EXPECT_THAT(left_out({"src/**/gen"}, {"src/gen", "src/gen/a/gen", "src/gen/a", "gen"}),
              ElementsAre("src/gen", "src/gen/a/gen"));
  EXPECT_THAT(left_out({"logs/**"}, {"logs/", "logs/a", "logs/a/b"}),
              ElementsAre("logs/a", "logs/a/b"));
  EXPECT_THAT(left_out({"**/a/b/**/c"}, {"a/a/b/c", "a/x/b/c", "a/b/a/b/x/c"}),
              ElementsAre("a/a/b/c", "a/b/a/b/x/c"));
}

TEST_F(Excluding, TheLastPatternThatMatchesDecides) {
  const Strings paths{"a.tmp", "keep.tmp", "!x"};
  EXPECT_THAT(left_out({"*.tmp", "!keep.tmp"}, paths), ElementsAre("a.tmp"));
  EXPECT_THAT(left_out({"!keep.tmp", "*.tmp"}, paths), ElementsAre("a.tmp", "keep.tmp"));
  EXPECT_THAT(left_out({"\\!x"}, paths), ElementsAre("!x"));
}

TEST_F(Excluding, APatternMayStartWithTheWayToTheSource) {
  const Strings paths{"private", "d/private", "source/private"};
  put(source / "private", "");
  EXPECT_THAT(left_out({source / "private"}, paths), ElementsAre("private"));
  EXPECT_THAT(left_out({"source/private"}, paths), ElementsAre("private"));
  put(source / "source/private", "");
  EXPECT_THAT(refusal_for("source/private"),
              HasSubstr("write '/private' for the first, or '/\\source/private'"));
  EXPECT_THAT(left_out({"/\\source/private"}, paths), ElementsAre("source/private"));
  fs::remove(source / "private");
  EXPECT_THAT(left_out({"source/private"}, paths), ElementsAre("source/private"));
}

TEST_F(Excluding, WhatCanMatchNothingIsRefused) {
  for (const std::string pattern : {"", "!", "/", "./", " ", "..", "a/../b", "~/cache"}) {
    EXPECT_THAT(refusal_for(pattern), testing::StartsWith("<exclude> '" + pattern + "' "));
  }
}

TEST_F(Excluding, OnlyAPathThatMatchedNothingGetsAWarning) {
  Excludes excludes({"*.tmp", "/found", "/lost"}, source);
  EXPECT_TRUE(excludes.match("found", {}));
  excludes.warn_of_unused(caller);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("<exclude> '/lost' matches nothing")));
}

}  // namespace
}  // namespace counterchain::test
