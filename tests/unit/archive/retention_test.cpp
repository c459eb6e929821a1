#include "coordinator/archive/retention.hpp"

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Retention : public testing::Test {
 protected:
  // The places of those that are kept. The times are in UTC.
  static std::vector<std::size_t> kept(const Pruning& rules, const std::vector<const char*>& runs) {
    std::vector<timespec> times(runs.size());
    std::ranges::transform(runs, times.begin(), utc);
    const std::vector<bool> verdicts = kept_by(rules, times);
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < runs.size(); ++at) {
      if (verdicts.at(at)) {
        places.push_back(at);
      }
    }
    return places;
  }

  TimeZone greenwich{"UTC0"};
};

TEST_F(Retention, TheLastAreCountedWhateverTheirTimes) {
  const std::vector<const char*> runs(3, "2027-01-01 12:00");
  EXPECT_THAT(kept({.keep_last = 2}, runs), ElementsAre(1, 2));
  EXPECT_THAT(kept({.keep_last = UINT32_MAX}, runs), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({.keep_last = 1, .keep_daily = 1}, {}), IsEmpty());
}

TEST_F(Retention, ADayKeepsItsNewestAndOnlyDaysThatHaveAnyCount) {
  const std::vector runs{"2026-03-09 12:00", "2027-03-01 00:00", "2027-03-01 23:59",
                         "2027-03-09 00:00", "2027-03-09 12:00"};
  EXPECT_THAT(kept({.keep_daily = 2}, runs), ElementsAre(2, 4));
  EXPECT_THAT(kept({.keep_daily = 9}, runs), ElementsAre(0, 2, 4));
}

TEST_F(Retention, AWeekRunsFromMondayToSundayAlsoOverNewYear) {
  // A Sunday, and then a Monday, a Thursday, a Sunday and a Monday.
  const std::vector runs{"2026-12-27 23:59", "2026-12-28 00:00", "2026-12-31 12:00",
                         "2027-01-03 23:59", "2027-01-04 00:00"};
  EXPECT_THAT(kept({.keep_weekly = 9}, runs), ElementsAre(0, 3, 4));
  // Each is in a first week, but of 2024 and of 2025.
  EXPECT_THAT(kept({.keep_weekly = 9}, {"2024-01-02 12:00", "2024-12-31 12:00"}),
              ElementsAre(0, 1));
}

TEST_F(Retention, AMonthIsOfOneYear) {
  const std::vector runs{"2026-02-10 12:00", "2027-01-31 23:59", "2027-02-01 00:00",
                         "2027-02-28 12:00"};
  EXPECT_THAT(kept({.keep_monthly = 2}, runs), ElementsAre(1, 3));
  EXPECT_THAT(kept({.keep_monthly = 3}, runs), ElementsAre(0, 1, 3));
}

TEST_F(Retention, EachRuleCountsByItselfAndAnyKeeps) {
  const std::vector runs{"2027-01-15 12:00", "2027-02-15 12:00", "2027-03-01 12:00",
                         "2027-03-02 12:00", "2027-03-08 12:00", "2027-03-09 11:00",
                         "2027-03-09 12:00"};
  EXPECT_THAT(kept({.keep_last = 1, .keep_daily = 2, .keep_weekly = 2, .keep_monthly = 2}, runs),
              ElementsAre(1, 3, 4, 6));
}

TEST_F(Retention, PeriodsAreLocal) {
  // A Sunday at the end of a month, which in Tokyo ends between the first two.
  const std::vector runs{"2027-01-31 14:59", "2027-01-31 15:00", "2027-01-31 23:00"};
  for (const Pruning& rules : {Pruning{.keep_daily = 9}, {.keep_weekly = 9}, {.keep_monthly = 9}}) {
    EXPECT_THAT(kept(rules, runs), ElementsAre(2));
    const TimeZone tokyo("JST-9");
    EXPECT_THAT(kept(rules, runs), ElementsAre(0, 2));
  }
}

TEST_F(Retention, TheDayOnWhichSummerTimeEndsHas25Hours) {
  const TimeZone new_york("EST5EDT,M3.2.0,M11.1.0");
  const std::vector runs{"2027-11-07 03:59", "2027-11-07 04:00", "2027-11-08 04:59",
                         "2027-11-08 05:00"};
  EXPECT_THAT(kept({.keep_daily = 9}, runs), ElementsAre(0, 2, 3));
}

TEST_F(Retention, AWrongClockNeverPushesOutALaterRun) {
  const std::vector went_back{"2027-03-01 12:00", "2027-03-02 12:00", "2027-03-03 12:00",
                              "1970-01-01 00:00"};
  EXPECT_THAT(kept({.keep_daily = 2}, went_back), ElementsAre(2, 3));
  const std::vector was_ahead{"2099-01-01 12:00", "2027-03-02 12:00", "2027-03-03 12:00"};
  EXPECT_THAT(kept({.keep_daily = 2}, was_ahead), ElementsAre(1, 2));
  const std::vector day_twice{"2027-03-01 12:00", "2027-03-02 18:00", "2027-03-03 12:00",
                              "2027-03-02 06:00"};
  EXPECT_THAT(kept({.keep_daily = 3}, day_twice), ElementsAre(0, 2, 3));
}

}  // namespace
}  // namespace counterchain::test
