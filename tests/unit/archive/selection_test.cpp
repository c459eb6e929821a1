#include "coordinator/archive/selection.hpp"

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Selecting : public WithBox {
 protected:
  Selecting() {
    add({1, 0x3fa94c1e}, utc("2027-01-30 12:00"));
    add({2, 0x3fb00000}, {utc("2027-01-31 17:00").tv_sec + 30, 500'000'000});
    add({3, 0x20270000}, utc("2027-02-01 00:00"));
  }

  void add(RunId id, timespec time) const { add_snapshot({{id, time}}, access.credentials); }

  std::uint32_t number_for(std::string_view text) const {
    Store store(box, Store::Use::reading, access, caller);
    return select_snapshot(store, text).number;
  }

  void expect_numbers(const std::vector<std::pair<const char*, std::uint32_t>>& cases) const {
    for (const auto& [text, number] : cases) {
      EXPECT_TRUE(may_name_a_snapshot(text)) << text;
      EXPECT_EQ(number_for(text), number) << text;
    }
  }

  std::string refusal_for(std::string_view text) const {
    return refusal_of(Failure::usage, [&] { number_for(text); });
  }

  TimeZone greenwich{"UTC0"};
};

TEST_F(Selecting, AnIdOrAnyStartOfItThatNoOtherHas) {
  expect_numbers({{"3fa94c1e00000001", 1}, {"3fa", 1}, {"3fb", 2}, {"2027", 3}});
  EXPECT_THAT(refusal_for("3f"),
              HasSubstr("several snapshots whose ID starts with 3f; <snapshots>"));
  EXPECT_THAT(refusal_for("3fa94c1e00000002"), HasSubstr("has no snapshots whose ID"));
}

TEST_F(Selecting, LatestCountsRunsWhateverTheClockSaid) {
  add({9, 0}, utc("2020-01-01 00:00"));
  expect_numbers(
      {{"latest", 9}, {"latest~0", 9}, {"latest~1", 3}, {"latest~3", 1}, {"2027-01-30", 9}});
  for (const char* text : {"latest~4", "latest~18446744073709551615"}) {
    EXPECT_THAT(refusal_for(text), HasSubstr("the oldest snapshot is latest~3"));
  }
}

TEST_F(Selecting, ATimeStandsForItsEnd) {
  expect_numbers({{"2027-01-30", 1},
                  {"2027-01-31", 2},
                  {"2027-02-01", 3},
                  {"9999-12-31", 3},
                  {"2028-02-29", 3},
                  {"2027-01-31T16:59", 1},
                  {"2027-01-31T17:00", 2},
                  {"2027-01-31 17:00", 2},
                  {"2027-01-31T17:00:29", 1},
                  {"2027-01-31T17:00:30", 2},
                  {"2027-01-31T17:00:30.4", 1},
                  {"2027-01-31T17:00:30.499999999999", 1},
                  {"2027-01-31T17:00:30.500000000Z", 2}});
  for (const char* text : {"2027-01-29", "1969-12-31"}) {
    EXPECT_THAT(refusal_for(text), HasSubstr("has no snapshot as old as"));
  }
}

TEST_F(Selecting, ATimeIsLocalUnlessItHasAZone) {
  const TimeZone tokyo("JST-9");
  expect_numbers({{"2027-01-31", 1},
                  {"2027-02-01T02:00", 2},
                  {"2027-01-31Z", 2},
                  {"2027-01-31T17:00:30Z", 2},
                  {"2027-01-31T17:59+01:00", 1},
                  {"2027-01-31T18:00+01:00", 2},
                  {"2027-01-31T13:29-0330", 1},
                  {"2027-01-31T13:30-0330", 2}});
  const TimeZone sydney_in_summer("AEST-10AEDT,M10.1.0,M4.1.0/3");
  expect_numbers({{"2027-02-01T03:59", 1}, {"2027-02-01T04:00", 2}});
}

TEST_F(Selecting, NothingElseNamesOne) {
  for (const char* text : {"",
                           "Latest",
                           "latest~",
                           "latest~-1",
                           "latest~1x",
                           "latest~18446744073709551616",
                           "3FA9",
                           "3fa94c1e000000010",
                           "./3fa9",
                           "yesterday",
                           "2027-01",
                           "27-01-31",
                           "31-01-2027",
                           "2027/01/31",
                           "2027-02-29",
                           "2027-04-31",
                           "2027-13-01",
                           "2027-01-00",
                           "2027-01-32",
                           "2027-01-311",
                           "2027-01-31T",
                           "2027-01-31T18",
                           "2027-01-31T24:00",
                           "2027-01-31T18:60",
                           "2027-01-31T18:00:99",
                           "2027-01-31T18:00pm",
                           "2027-01-31T18:00+1",
                           "2027-01-31T18:00Zx"}) {
    EXPECT_FALSE(may_name_a_snapshot(text)) << text;
    EXPECT_THAT(refusal_for(text), HasSubstr("names no snapshot; give an ID")) << text;
  }
}

TEST_F(Selecting, OneThatAPublicKeyCouldHaveMadeTakesItsIdOrTrust) {
  add_snapshot({{{4, 0xbad00000}, utc("2027-03-01 00:00")}},
               {.recipients = {access.credentials.keys[0].public_key()}});
  // It would also shift the count.
  for (const char* text : {"latest", "latest~1", "2027-03-01"}) {
    EXPECT_THAT(refusal_for(text), HasSubstr("bad0000000000004 is not proven")) << text;
  }
  expect_numbers({{"bad", 4}, {"2027-02-28", 3}});
  access.trust_archive = true;
  expect_numbers({{"latest", 4}, {"latest~1", 3}, {"2027-03-01", 4}});
}

TEST_F(Selecting, AnArchiveWithoutSnapshotsIsDamaged) {
  fs::remove_all(box / snapshots_name);
  EXPECT_TRUE(fails(Failure::damaged, "lost all its snapshots", [&] { number_for("latest"); }));
}

}  // namespace
}  // namespace counterchain::test
