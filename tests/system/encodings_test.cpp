#include <fmt/core.h>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

// Key and passphrase files that are not UTF-8, and the stored files that were sealed with them.
class Encodings : public Program {
 protected:
  Encodings() {
    ok(fmt::format("cp '{}'/* '{}'/{{test.key,default.cch,plain.txt}} .",
                   data_file("passphrases-1").string(), data_file("format-1").string()));
  }

  // `maker` prints the file. It is refused, and opens `sealed` after the command in the hint.
  void expect_migration(const std::string& maker, std::string_view encoding, std::string_view flag,
                        std::string_view sealed) const {
    SCOPED_TRACE(maker);
    const std::string name = R"("./-it's \$my file")";
    const std::string decrypt = fmt::format("counterchain decrypt {} {} {}", sealed, flag, name);
    ok(fmt::format("rm -f ./-it*; {} > {}", maker, name));
    const Outcome refusal = run(decrypt);
    ASSERT_EQ(refusal.status, 2);
    ASSERT_THAT(refusal.err, testing::ContainsRegex("is not UTF-8 text\nhint: .*`.*-f UTF-16 .*`"));
    EXPECT_THAT(refusal.err, testing::HasSubstr(std::string(encoding)));
    const std::size_t start = refusal.err.find('`') + 1;
    std::string command = refusal.err.substr(start, refusal.err.rfind('`') - start);
    ok(command.replace(command.find("UTF-16"), 6, encoding));
    EXPECT_EQ(ok("stat -c %a ./-it*.utf8"), "600\n");
    ok(decrypt + ".utf8 | cmp - plain.txt");
  }
};

TEST_F(Encodings, APassphraseInUtf16OpensItsFileAfterTheHintedCommand) {
  for (const auto& [order, encoding] : {std::pair{"le", "UTF-16LE"}, {"be", "UTF-16BE"}}) {
    const std::string marked = fmt::format("{}-marked", order);
    const std::string ascii = fmt::format("{}-ascii", order);
    const char* flag = "--passphrase-file";
    expect_migration("cat " + marked + ".txt", "UTF-16", flag, marked + ".cch");
    expect_migration("tail -c +3 " + marked + ".txt", encoding, flag, marked + ".cch");
    expect_migration("cat " + ascii + ".txt", encoding, flag, ascii + ".cch");
  }
}

TEST_F(Encodings, AKeyOpensItsFileAfterTheHintedCommand) {
  for (const char* encoding : {"UTF-16", "UTF-16LE", "UTF-16BE", "WINDOWS-1252"}) {
    expect_migration(
        fmt::format("echo '# Schlüssel' | cat - test.key | iconv -f UTF-8 -t {}", encoding),
        encoding, "-k", "default.cch");
  }
}

TEST_F(Encodings, APassphraseBeyondUnicodeOpensItsFileWhenItIsTyped) {
  refused("counterchain verify beyond.cch --passphrase-file beyond.txt", 2, "not UTF-8 text");
  ok(R"(
    script -qec 'counterchain decrypt beyond.cch --ask-passphrase -o out' /dev/null < beyond.txt
    cmp out plain.txt)");
}

TEST_F(Encodings, TheHintForAPipeNamesNoFile) {
  refused("iconv -t UTF-16 test.key | counterchain verify default.cch -k -", 2,
          "< 'FILE' > 'FILE.utf8'");
}

}  // namespace
}  // namespace counterchain::test
