#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

// What the manual says that other tools can do with an archive.
using Backups = WithTree;

TEST_F(Backups, ACopyMadeOfLinksKeepsTheOlderState) {
  ok(archive + "; cp -al box older; cp -a tree before; rm tree/big; echo second > tree/note");
  ok(update +
     " --delete; $prune --keep-last 1; counterchain rekey box -k key --new-key key; rm -r box; mv "
     "older box");
  expect_whole("before");
}

TEST_F(Backups, DecryptAndZstdAloneGetAFileOut) {
  ok(R"sh(
    manual=$data/../../docs/format.md
    sed -n '/^# get-file /,/^```/p' "$manual" | sed '$d' > get-file
    sed -n 's/.*`ls ARCHIVE\(.*\)`.*/ls box\1/p' "$manual" > get-id
    truncate -s 300000 tree/big; echo end | dd of=tree/big bs=1M seek=20 conv=notrunc
    mv tree/note 'tree/a note'; seq 60000 > tree/text; ln tree/text tree/twin; touch tree/empty
    $archive; cp tree/text before; bash get-id > first
    counterchain keygen -o next; counterchain rekey box -k key --new-key next; mv next key
    echo more >> tree/text; $update
    for name in big text twin empty; do
      bash get-file box key $(bash get-id) $name got; cmp got tree/$name
    done
    bash get-file box key $(cat first) twin got; cmp got before
    bash get-file box key $(cat first) a%20note got)sh");
  EXPECT_EQ(read("got"), "first");
  EXPECT_LT(size_of_packs(), 300'000 + 73'000 + read("before").size());
  EXPECT_NE(run("bash get-file box key $(latest) missing got").status, 0);
}

// At each file that `rsync` sends, in its own order.
TEST_F(Backups, ACopyThatIsCutOffHasWholeSnapshots) {
  EXPECT_EQ(ok(R"sh(
    truncate -s 1M tree/big; $archive; remember; cp -a box offsite
    echo more >> tree/big; $update; remember; rm tree/docs/old/b; $update --delete; remember
    $prune --keep-last 2; mv box home; mv offsite box
    for name in $(rsync -an --out-format=%n home/ box/ | grep -v /$); do
      cp home/$name box/$name; restore_all | wc -l
    done | uniq | xargs
    rsync -a --delete-after home/ box/; restore_all | wc -l)sh"),
            "1 2 3\n2\n");
}

}  // namespace
}  // namespace counterchain::test
