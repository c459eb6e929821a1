#include "coordinator/schedule/timeline.hpp"

#include <gmock/gmock.h>

namespace counterchain::test {
namespace {

using testing::FieldsAre;

TEST(Timeline, EachNodesClockMovesByTheLeastThatFitsAllItsTrips) {
  std::vector<Trip> trips{{.node = 0, .sent = 10, .stay = {8, 9, 12}, .received = 20},
                          {.node = 0, .sent = 20, .stay = {21, 22, 23}, .received = 30},
                          {.node = 1, .sent = 10, .stay = {15, 16, 21}, .received = 20},
                          {.node = 2, .sent = 10, .stay = {11, 12, 13}, .received = 20}};
  align_clocks(trips, 3);
  EXPECT_THAT(trips[0].stay, FieldsAre(10, 11, 14));
  EXPECT_THAT(trips[1].stay, FieldsAre(23, 24, 25));
  EXPECT_THAT(trips[2].stay, FieldsAre(14, 15, 20));
  EXPECT_THAT(trips[3].stay, FieldsAre(11, 12, 13));
}

TEST(Timeline, ImpossibleTimesEndUpInOrderAndInsideTheirTrip) {
  std::vector<Trip> trips{{.sent = 10, .stay = {-50, 900, 50}, .received = 20}};
  align_clocks(trips, 1);
  EXPECT_THAT(trips[0].stay, FieldsAre(10, 20, 20));
}

}  // namespace
}  // namespace counterchain::test
