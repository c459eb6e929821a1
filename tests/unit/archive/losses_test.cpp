#include "coordinator/archive/losses.hpp"

#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Losing : public WithBox {
 protected:
  using Lost = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

  void lose(std::uint64_t offset, std::uint64_t length) {
    losses.add(head.packs[1],
               Result{.faults = {{Fault::Kind::forged, offset, length, "it is bad"}}});
  }

  // Offsets and lengths.
  Lost lost_of(std::vector<Cell> cells) {
    std::vector<Damage> all;
    losses.add_damage_to({.path = "file", .cells = std::move(cells)}, head, all);
    Lost lost;
    lost.reserve(all.size());
    for (const Damage& damage : all) {
      lost.emplace_back(damage.offset, damage.length);
    }
    return lost;
  }

  IndexHead head{.packs = {{.name = "sound", .size = 900}, {.name = "bad", .size = 900}}};
  Losses losses;
};

TEST_F(Losing, AFrameIsLostWholeAndOtherCellsOnlyWhereTheyAreHit) {
  lose(100, 100);
  lose(200, 100);
  EXPECT_EQ(lost_of({{1000, 400, 400, 1, 50}}), (Lost{{1050, 200}}));
  EXPECT_EQ(lost_of({{1000, 5000, 400, 1, 50}}), (Lost{{1000, 5000}}));
  EXPECT_EQ(lost_of({{0, 500, 10, 1, 100}, {500, 500, 10, 1, 110}, {2000, 500, 10, 1, 299}}),
            (Lost{{0, 1000}, {2000, 500}}));
  EXPECT_THAT(lost_of({{0, 500, 100, 1, 0}, {500, 500, 100, 1, 300}, {1000, 500, 100, 0, 100}}),
              IsEmpty());
}

TEST_F(Losing, APackThatCannotBeOpenedLosesAllItsCells) {
  losses.add_whole(head.packs[1], Error(Failure::damaged, "it is missing"));
  EXPECT_EQ(lost_of({{0, 5, 5, 0, 0}, {5, 5, 5, 1, 895}}), (Lost{{5, 5}}));
  losses.warn_of_the_rest(caller);
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Losing, WhatHitsNoFileIsOnlyAWarning) {
  lose(100, 100);
  EXPECT_THAT(lost_of({{0, 100, 100, 1, 0}}), IsEmpty());
  losses.warn_of_the_rest(caller);
  EXPECT_THAT(notices, ElementsAre("it is bad, in a part that is not in use"));
}

}  // namespace
}  // namespace counterchain::test
