#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

class Installed : public Program {
 protected:
  Installed() {
    // By component, so that the manifest of the user's own installation stays.
    ok(R"sh(
      for part in programs library; do
        cmake --install "$(dirname "$(command -v counterchain)")/.." --component $part --prefix "$PWD/prefix"
      done)sh");
  }
};

TEST_F(Installed, TheProgramsRunFromThePrefixAlone) {
  write_random("plain", 100'000);
  ok(R"(
    mv prefix 'moved prefix'; PATH="$PWD/moved prefix/bin:/usr/bin:/bin"
    counterchain keygen -o key
    counterchain encrypt -k key --local 2 plain | counterchain decrypt -k key | cmp - plain
    counterchain reproduce --repeat 1 'moved prefix'/share/doc/counterchain/docs/example-paper.json)");
}

TEST_F(Installed, AnotherProjectFindsAndUsesTheCore) {
  EXPECT_THAT(ok(fmt::format(R"(
    cmake -G Ninja -S '{}' -B example -DCMAKE_PREFIX_PATH="$PWD/prefix" >&2
    cmake --build example >&2
    example/example hello)",
                             data_file("../../docs/example").string())),
              testing::MatchesRegex("[0-9a-f]{96}\nhello\n"));
}

TEST_F(Installed, TheManualsProgramSealsAFileOnTheInstalledWorkers) {
  EXPECT_EQ(ok(fmt::format(R"sh(
    block() {{ sed -n "/^\`\`\`$1/,/^\`\`\`/p" '{}' | sed '/^```/d'; }}
    block cmake > CMakeLists.txt; block cpp > main.cpp
    mv prefix 'moved prefix'; counterchain keygen -o my.key; PATH=/usr/bin:/bin
    cmake -G Ninja -B seal -DCMAKE_PREFIX_PATH="$PWD/moved prefix" >&2
    cmake --build seal >&2
    seq 1000000 1999999 > data.txt
    seal/seal)sh",
                           data_file("../../docs/library.md").string())),
            "1500000\n1500001\n1500\n");
}

TEST_F(Installed, TheCallsOfTheCoresHeadersWork) {
  ok(fmt::format(R"(
    cmake -G Ninja -S '{}' -B user -DCMAKE_PREFIX_PATH="$PWD/prefix" >&2
    cmake --build user >&2
    user/core '{}')",
                 data_file("../installed").string(), data_file("format-1").string()));
}

TEST_F(Installed, TheHeadersAreThoseThatTheManualNamesAndThoseThatTheyInclude) {
  ok(fmt::format(R"sh(
    cd prefix/include
    grep -oP '(`|<counterchain/)\K[a-z_/]+\.hpp' '{}' | sed 's,.*,#include <counterchain/&>,' > ~/all.cpp
    c++ -std=c++20 -fsyntax-only -I . -MMD -MF ~/used ~/all.cpp
    cc -std=c99 -fsyntax-only -x c counterchain/plugin.h
    grep -q container/header.hpp ~/used
    diff <(grep -oP '\bcounterchain/\S+\.hpp' ~/used | sort -u) <(find counterchain -type f ! -name plugin.h | sort) >&2)sh",
                 data_file("../../docs/library.md").string()));
}

TEST_F(Installed, ManPagesAndCompletionHaveEveryFlagOfHelp) {
  const std::string checked = ok(R"sh(
    source prefix/share/bash-completion/completions/counterchain
    offered() {
      COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
      _counterchain "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
      printf '%s\n' "${COMPREPLY[@]}" | sort
    }
    for name in $(offered counterchain '' | grep -v '^-' | sed 's/^/counterchain:/') counterchain-worker; do
      ${name/:/ } --help > help
      grep -A1 '^Examples:' help | grep -q counterchain
      sed -n '/^Examples:/,$p' help | grep -oP '^  (-. \[ )?\K--[a-z-]+' | sort > flags
      offered ${name/:/ } -- | diff - flags
      sed 's/\\-/-/g' prefix/share/man/man1/${name/:/-}.1 | grep -oP '^\\fB(-., )?\K--[a-z-]+' | sort | diff - flags
      echo $name
    done
    offered counterchain encrypt --cipher ser)sh");
  EXPECT_THAT(checked, HasSubstr("counterchain:encrypt\n"));
  EXPECT_THAT(checked, testing::EndsWith("counterchain-worker\nserpent\n"));
}

}  // namespace
}  // namespace counterchain::test
