#include "common/base/key_text.hpp"
#include "common/format/header/keyed_header.hpp"
#include "common/format/segment/segment.hpp"
#include "tests/system/archives.hpp"

namespace counterchain::test {
namespace {

using testing::HasSubstr;

// Who can read an archive. `bob` is a reader who leaves, or one who comes later.
class ArchiveKeys : public WithKey {
 protected:
  ArchiveKeys() { ok("counterchain keygen -o bob; echo secret-old > tree/old"); }

  // As anyone who has those keys could, with the text in that file.
  void plant_bundle(const std::string& name, const Credentials& to) const {
    const Container container =
        container_of(create_header({.scheme = Scheme().names(), .purpose = "archive keys"}, to));
    const std::string text = read(name);
    Bytes sealed(sealed_segment_size(container.scheme, text.size()));
    seal_segment(container.scheme, auto_kernel,
                 container.keys.for_segment(container.scheme, 0, true).view(), bytes_of(text),
                 sealed);
    write("box/keys/ffffffff000000ff.all",
          std::string(text_of(container.header_bytes)).append(text_of(sealed)));
  }

  Credentials public_keys(std::initializer_list<const char*> names) const {
    Credentials to;
    for (const char* name : names) {
      to.recipients.push_back(read_public_key_file(KeyKind::recipient, directory / name).at(0));
    }
    return to;
  }

  StoredHeader header_of(const std::string& name) const {
    const std::string file = read(name);
    ByteView rest = bytes_of(file);
    const auto take = [&](MutableBytes out) {
      const std::size_t count = std::min(out.size(), rest.size());
      copy_bytes(rest.first(count), out);
      rest = rest.subspan(count);
      return count;
    };
    return read_header(take, name);
  }

  const std::string rekey = "counterchain rekey box -k key ";
  const std::string blind = "counterchain archive tree -o box -r key.pub --update --delete";
};

TEST_F(ArchiveKeys, ARunWithOtherKeysNamesTheDifferenceAndChangesNothing) {
  const std::string bobs = ok("counterchain keygen -o escrow; printf %s $(sed -n '1s/.* //p' bob)");
  const std::string escrows = ok("printf %s $(sed -n '1s/.* //p' escrow); $archive -r bob.pub");
  const std::string before = contents();
  for (const char* flags : {" --update", " --force", " --update --dry-run"}) {
    refused(archive + flags, 2, "missing: recipient " + bobs + "; new: none");
    refused(archive + flags + " -r bob.pub -r escrow.pub", 2,
            "missing: none; new: recipient " + escrows);
  }
  refused(blind, 2, "rekey");
  refused("echo a long passphrase > words; $update -r bob.pub --passphrase-file words", 2,
          "new: passphrase");
  EXPECT_EQ(contents(), before);
  // A secret and its .pub are one key.
  ok("$update -k bob; counterchain archive tree -o box --update -r key.pub -k bob");
  EXPECT_EQ(
      ok("counterchain snapshots box -k bob | wc -l; counterchain snapshots box -k key | wc -l"),
      "3\n3\n");
}

TEST_F(ArchiveKeys, EachRunHasKeysOfItsOwn) {
  EXPECT_EQ(
      ok("$archive; $update; $archive --force; " + blind + "; learn key box; ls learnt | wc -l"),
      "8\n");
}

TEST_F(ArchiveKeys, ARemovedKeyReadsNothingLaterEvenWithAnOlderCopy) {
  ok("$archive -r bob.pub; cp -al box older; learn bob older; " + rekey + "--new-key key");
  refused("counterchain list box -k bob", 5, "wrong key");
  ok("echo secret-new > tree/new; $update; cp older/keys/* box/keys; learn bob box");
  EXPECT_EQ(ok("secrets_in_packs"), "secret-old\n");
  refused("counterchain list box -k bob --snapshot $(latest)", 5, "wrong key");
  EXPECT_EQ(ok("learn key box; secrets_in_packs"), "secret-new secret-old\n");
}

TEST_F(ArchiveKeys, ARollbackPastARekeyGetsNoNewData) {
  ok("$archive -r bob.pub; cp -r box older; learn bob older; " + rekey + "--new-key key");
  ok("cp -r box/keys rekeyed; rm -r box; mv older box; echo secret-new > tree/new");
  refused(update, 2, "missing: recipient");
  // With the newer key files among the older, the run goes on, and under keys of its own.
  EXPECT_EQ(ok("cp rekeyed/* box/keys; $update; learn bob box; secrets_in_packs"), "secret-old\n");
  expect_whole();
}

TEST_F(ArchiveKeys, APlantedArchiveGetsNoDataUnderItsOwnKeys) {
  for (const std::string flags : {"", " --trust-archive"}) {
    ok("rm -rf box tree/new; " + blind + "; learn key box; echo secret-new > tree/new; $update" +
       flags);
    EXPECT_EQ(ok("secrets_in_packs"), "secret-old\n");
    EXPECT_EQ(ok("$prune --keep-last 1 --trust-archive; secrets_in_packs | grep -c new || true"),
              "0\n");
  }
}

TEST_F(ArchiveKeys, PruneMovesNoDataUnderAKeyThatARemovedReaderKnows) {
  write_random("tree/gone", 50'000);
  ok("counterchain keygen -o escrow; $archive -r bob.pub -r escrow.pub; cp -r box older; learn bob "
     "box; " +
     rekey + R"(--new-key key --new-recipient escrow.pub
     rm tree/gone; for name in a b c d; do echo secret-$name > tree/$name; $update --delete -r escrow.pub; done; mv box start)");
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {":", "-r escrow.pub", "1\n\n"},
      {":", "", "5\nsecret-old\n"},
      {":", "-r escrow.pub -r bob.pub", "5\nsecret-old\n"},
      {"cp older/keys/* box/keys", "-r escrow.pub -r bob.pub", "5\nsecret-old\n"},
      {"for file in older/keys/*; do cp $file box/keys/ffffffff000000ff${file:27}; done",
       "-r escrow.pub -r bob.pub", "5\nsecret-old\n"}};
  for (const auto& [planting, others, found] : cases) {
    EXPECT_EQ(ok(fmt::format(R"(rm -rf box; cp -r start box; {}; $prune --keep-last 1 {}
      ls box/packs | wc -l; learn bob box; secrets_in_packs)",
                             planting, others)),
              found)
        << planting << others;
    EXPECT_LT(size_of_packs(), 10'000);
    expect_whole("tree", "-k escrow");
  }
}

TEST_F(ArchiveKeys, RekeyWritesOneFileAndNoData) {
  const std::string data = "sha256sum box/snapshots/* box/packs/*";
  const std::string before =
      ok("$archive; remember; echo 2 > tree/old; $update; remember; " + data);
  ok(rekey + "--new-key bob");
  EXPECT_EQ(ok(data), before);
  EXPECT_THAT(ok("ls box/keys"),
              testing::MatchesRegex("[0-9a-f]{16}.all\n[0-9a-f]{16}.all.copy\n"));
  refused(verify, 5, "wrong key");
  refused(update, 2, "rekey");
  EXPECT_EQ(ok("counterchain inspect box --json | jq -c '[.archive, .packs, .slots[].kind]'"),
            "[true,2,\"key\"]\n");
  EXPECT_EQ(ok("keys=(-k bob); restore_all | wc -l"), "2\n");
  refused("counterchain rekey box -k bob --new-key key -o copy", 2, "in place");
}

TEST_F(ArchiveKeys, ANewReaderFindsOnlyWhatTheSnapshotsName) {
  write_random("tree/kept", 300'000);
  ok(R"(echo secret-dropped > tree/dropped; $archive; rm tree/dropped; $update --delete; remember
        $prune --keep-last 1; echo secret-unfinished > tree/a)");
  run_out_of_space();
  const std::string all = "secret-dropped secret-old secret-unfinished\n";
  EXPECT_EQ(ok(rekey + "--new-key key; learn key box; secrets_in_packs"), all);
  EXPECT_EQ(ok(rekey + "--new-key key --new-recipient bob.pub; secrets_in_packs; strays"),
            "secret-old\n");
  EXPECT_EQ(
      ok("rm -r learnt; learn bob box; ls learnt | wc -l; keys=(-k bob); restore_all | wc -l"),
      "4\n1\n");
}

TEST_F(ArchiveKeys, OneSaltServesAWholeArchiveAndFewOthersAreTried) {
  const std::string words = " --passphrase-file words";
  write_random("tree/gone", 50'000);
  ok("echo a long passphrase > words; $archive; " + rekey +
     "--new-passphrase-file words; rm tree/gone; echo 1 > tree/new");
  ok("counterchain archive tree -o box --update --delete" + words + "; cp -r box/keys all");
  ok("counterchain prune box --keep-last 1" + words + "; cp box/keys/* all");
  std::vector<Header> headers;
  for (const auto& file : std::filesystem::directory_iterator(directory / "all")) {
    headers.push_back(header_of("all/" + file.path().filename().string()).header);
    EXPECT_EQ(headers.back().slots.at(0).salt, headers[0].slots.at(0).salt);
  }
  ASSERT_EQ(headers.size(), 6);

  const auto plant = [&](int number) {
    Header header = headers[0];
    header.slots[0].salt = seeded_bytes(header.slots[0].salt.size(), number);
    header.slots[0].cost = {64, 1};
    write(fmt::format("box/keys/ffffffff0000010{}.all", number),
          text_of(encode_header(header, Secret::random(file_key_size))));
  };
  for (const int number : {1, 2, 3}) {
    plant(number);
  }
  EXPECT_EQ(ok("counterchain extract box old -o -" + words), "secret-old\n");
  plant(4);
  refused("counterchain list box" + words, 5, "more than 4 salts");
}

// The owner seals what others upload, and one of them can also write to the archive's storage.
TEST_F(ArchiveKeys, ASealedUploadDoesNotPassForAKeyFile) {
  ok(R"($archive; mv box own; mv tree mine; mkdir tree; echo forged > tree/old
        for run in 1 2; do counterchain archive tree -o box -k bob --update --force; done; id=$(latest); learn bob box
        counterchain decrypt -k bob box/keys/$id > upload; grep -q ' proven' upload
        counterchain encrypt -k key upload | tee own/keys/$id > own/keys/$id.copy
        cp box/snapshots/$id* own/snapshots; cp box/packs/* own/packs; rm -r box tree; mv own box; mv mine tree)");
  for (const char* flags : {"", " --snapshot $(latest)", " --trust-archive"}) {
    refused(extract + flags, 1, "not an archive's key");
  }
  EXPECT_FALSE(exists("out"));
  refused(prune + " --keep-last 1", 1, "nothing has been deleted");
  EXPECT_EQ(ok("echo secret-new > tree/new; $update; secrets_in_packs; $extract; diff -r tree out"),
            "\n");
}

TEST_F(ArchiveKeys, ARunFromAnotherArchiveReachesNoneOfThisOnesReaders) {
  ok("mkdir private; echo secret-diary > private/diary");
  for (const std::string own : {"-k key", "-r key.pub"}) {
    ok(fmt::format(
        R"(rm -rf box vault; store="counterchain archive tree -o box --update {0} -r bob.pub"
      counterchain archive private -o vault {0}; counterchain archive private -o vault {0} --update
      $store; $store; $store; rm box/snapshots/*; cp -r vault/. box; $store)",
        own));
    EXPECT_EQ(ok("counterchain list box -k bob --snapshot $(latest) | grep -c diary || true"),
              "0\n");
    const std::string before = contents();
    refused(rekey + "--new-key key --new-recipient bob.pub --trust-archive", 2, "other keys");
    EXPECT_EQ(contents(), before);
  }
}

TEST_F(ArchiveKeys, ABundleThatOnlyClaimsARunDoesNotMakeItThisArchives) {
  ok(R"($archive; id=$(latest); mv box vault; $archive -r bob.pub
        counterchain decrypt -k bob box/keys/$(latest) | awk -v id=$id 'NR == 2 { $2 = id } 1' > text
        cp -r vault/. box)");
  plant_bundle("text", public_keys({"key.pub", "bob.pub"}));
  refused(rekey + "--new-key key --new-recipient bob.pub", 2, "other keys");
}

TEST_F(ArchiveKeys, AnotherPassphraseIsAnotherReader) {
  ok(R"(echo one long passphrase > one; echo another long one > two; mkdir private; echo 1 > private/diary
        counterchain archive private -o vault -k key --passphrase-file two
        $archive --passphrase-file one; $update --passphrase-file one; rm box/snapshots/*; cp -r vault/. box)");
  EXPECT_THAT(run(update + " --passphrase-file one").err, HasSubstr("not building on"));
  EXPECT_EQ(listing(), "old");
  refused(rekey + "--new-key key", 2, "other keys");
}

TEST_F(ArchiveKeys, APlantedKeyDoesNotDisplaceAStateOfFormatOne) {
  take_sample("archive-1");
  ok("secret=$(grep ^counter bob); printf 'counterchain-keys 2\\nrun %016d %s %s proven\\n' 0 "
     "$secret $secret > text; mkdir box/keys");
  plant_bundle("text", public_keys({"key.pub"}));
  const std::string before = contents();
  refused(update, 2, "different keys for the state of format 1");
  EXPECT_EQ(contents(), before);
}

TEST_F(ArchiveKeys, APlantedSnapshotOrBundleCostsNoKey) {
  ok(blind + "; $update --force; $update; planted=$(ids | sed -n 1p)" + R"(
     index_of $(latest) | awk -v id=$planted 'NR == 1 { $3 = id } $1 == "pack" { $6 = id } 1' > text
     seal_index $planted < text; $prune --keep-last 1; $extract --snapshot $(latest); diff -r tree out)");

  ok("rm -r box; " + blind);
  const std::string id = ok("printf $(latest)");
  ok("counterchain decrypt -k key box/keys/" + id + " | awk 'NR == 2 { $4 = $3 } 1' > text");
  plant_bundle("text", public_keys({"key.pub"}));
  refused(rekey + "--new-key key --trust-archive", 1, "different keys for run " + id);
  ok("rm box/keys/*.all; $verify");
}

TEST_F(ArchiveKeys, ForceMakesNewKeysForTheFingerprints) {
  EXPECT_EQ(
      ok("$archive; $update; $archive --force; for id in $(ids); do index_of $id; done | grep "
         "^fingerprint-keys | uniq -c | awk '{ print $1 }' | xargs"),
      "2 1\n");
}

// Snapshots that anyone with the public key could have made.
using UnprovenSnapshots = ArchiveKeys;

TEST_F(UnprovenSnapshots, AreBuiltUponOnlyWithTrust) {
  ok("echo planted > tree/planted; " + blind + "; rm tree/planted; cp -r box start");
  const Outcome outcome = run("$update --stats stats && jq .bytes stats");
  EXPECT_EQ(outcome.out, "11\n");
  EXPECT_THAT(outcome.err, HasSubstr("--trust-archive"));
  EXPECT_EQ(listing(), "old");
  EXPECT_EQ(new_bytes_of("rm -r box; mv start box; $update --trust-archive"), 0);
  EXPECT_EQ(listing(), "old planted");
  EXPECT_EQ(of_snapshots(".proven"), "[false,true]");
}

TEST_F(UnprovenSnapshots, AreNotTakenForTheLatestBesideProvenOnes) {
  ok(blind + "; $extract; rm -r out");
  refused("counterchain list box -k key --no-recipient-slots", 5, "--no-recipient-slots");
  const std::string id =
      ok("$update; echo planted > tree/planted; " + blind + "; printf $(latest)");
  for (const char* command :
       {"$extract", "$extract --snapshot latest~1", "$extract --snapshot 2999-01-01",
        "counterchain list box -k key", "counterchain diff box -k key latest tree",
        "$verify --snapshot latest", "$prune --snapshot latest"}) {
    refused(command, 2, "snapshot " + id + " is not proven");
  }
  EXPECT_EQ(listing("--snapshot " + id), "old planted");
  EXPECT_EQ(listing("--trust-archive"), "old planted");
  EXPECT_EQ(ok("counterchain snapshots box -k key | grep -c '(unproven)'"), "2\n");
}

TEST_F(UnprovenSnapshots, PushNoneOutOfAPrune) {
  ok("$archive; $update; " + blind + "; " + blind);
  EXPECT_THAT(run(prune + " --keep-last 1").err,
              HasSubstr("keeping 2 of the snapshots without counting"));
  EXPECT_EQ(of_snapshots(".proven"), "[true,false,false]");
  ok(prune + " --keep-last 1 --trust-archive");
  EXPECT_EQ(of_snapshots(".proven"), "[false]");
}

TEST_F(UnprovenSnapshots, StaySoThroughRekeyAndPruneAsProvenOnesDo) {
  write_random("tree/gone", 50'000);
  refused(blind + "; " + rekey + "--new-key key", 5, "--trust-archive");
  ok("rm tree/gone; " + blind + "; echo 1 > tree/new; $update --delete --trust-archive; " + blind);
  ok(rekey + "--new-key key --trust-archive");
  EXPECT_EQ(of_snapshots(".proven"), "[false,false,true,false]");
  ok("$prune --keep-last 3 --trust-archive; " + rekey + "--new-key bob; mv bob key");
  EXPECT_LT(size_of_packs(), 10'000);
  EXPECT_EQ(of_snapshots(".proven"), "[false,true,false]");
}

TEST_F(UnprovenSnapshots, AreAllThatAPublicKeysSlotGives) {
  ok("$archive -r bob.pub; counterchain decrypt -k bob box/keys/$(latest) | grep -q ' proven'");
  EXPECT_EQ(of_snapshots(".proven"), "[true]");
  ok("mv bob key");
  EXPECT_EQ(of_snapshots(".proven"), "[false]");
}

// A host that has only public keys.
class BlindHost : public ArchiveKeys {
 protected:
  const std::string host_key = ".local/state/counterchain/host.key";
};

TEST_F(BlindHost, ItUpdatesAndResumes) {
  run_out_of_space("-r key.pub");
  EXPECT_LT(new_bytes_of("later " + blind), 11 * mebibyte);
  EXPECT_EQ(field_after("echo more >> tree/old; later " + blind, "bytes_read"), "16");
  EXPECT_EQ(new_bytes_of("mv tree/big tree/moved; " + blind), 0);
  expect_whole();
}

TEST_F(BlindHost, ItsOwnKeyOpensItsSnapshotsAndNoContent) {
  ok("XDG_STATE_HOME=$PWD/state " + blind +
     "; test ! -e .local; own=state/counterchain/host.key; stat -c %a $own > mode; mv $own own");
  EXPECT_EQ(read("mode"), "600\n");
  EXPECT_EQ(ok("for file in box/*/*; do if counterchain verify -k own $file &> said; then dirname "
               "$file; fi; done"),
            "box/snapshots\nbox/snapshots\n");
  EXPECT_EQ(ok("counterchain decrypt -qk own box/snapshots/$(latest) | zstd -dc > text; grep -c "
               "'^file old ' text; grep -c secret text || true"),
            "1\n0\n");
  refused("counterchain extract box -k own -o out", 5, "wrong key");
}

TEST_F(BlindHost, NoRunArchivesItsKey) {
  for (const std::string& command : {blind, update + " --trust-archive"}) {
    ok("XDG_STATE_HOME=$PWD/tree/state " + command);
    EXPECT_EQ(listing(), "old state state/counterchain");
  }
  ok("$update");
  EXPECT_EQ(listing(), "old state state/counterchain");
}

TEST_F(BlindHost, ItGoesOnAfterItsArchiveHasMoved) {
  EXPECT_EQ(new_bytes_of("counterchain archive tree -o first -r key.pub; mv first box; " + blind),
            0);
}

TEST_F(BlindHost, WithoutItsKeyItStoresEverythingAgain) {
  EXPECT_EQ(new_bytes_of(blind + "; rm " + host_key + "; " + blind), 11);
  EXPECT_EQ(new_bytes_of(blind), 0);
  const Outcome outcome = run("touch nowhere; XDG_STATE_HOME=$PWD/nowhere " + blind);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("storing everything again"));
  expect_whole();
}

TEST_F(BlindHost, ItGoesOnAfterAPruneAndARekey) {
  write_random("tree/gone", 50'000);
  const std::string name = ok(blind + "; rm tree/gone; echo 1 > tree/new; " + blind +
                              "; printf box/snapshots/$(latest)");
  const StoredHeader before = header_of(name);
  ok("$prune --keep-last 1 --trust-archive");
  EXPECT_LT(size_of_packs(), 10'000);
  const StoredHeader after = header_of(name);

  const Credentials own{
      .keys = {UserKey(read_secret_key_file(KeyKind::secret, directory / host_key))}};
  ASSERT_EQ(after.header.slots.size(), 2);
  for (const std::size_t slot : {0, 1}) {
    EXPECT_EQ(after.header.slots[slot].wrapped_key, before.header.slots.at(slot).wrapped_key);
  }
  const auto segment_key = [&](const StoredHeader& stored) {
    const Container container = unlock(stored, own);
    const Secret key = container.keys.for_segment(container.scheme, 0, true);
    return std::string(text_of(key.view()));
  };
  EXPECT_NE(segment_key(after), segment_key(before));

  EXPECT_EQ(new_bytes_of(blind), 0);
  EXPECT_EQ(new_bytes_of(rekey + "--new-key bob --trust-archive; mv bob key; mv bob.pub key.pub; " +
                         blind),
            0);
  expect_whole();
}

}  // namespace
}  // namespace counterchain::test
