#include "common/task/chain_ends.hpp"

#include <gtest/gtest.h>

#include "tests/support/data.hpp"

namespace counterchain::test {
namespace {

Task piece_at(ChainPlace place, std::vector<Secret> states = {}) {
  return {.scheme = Scheme({"aes-128", "ofb"}),
          .key = Secret(16),
          .work = Spans{.pieces = {{32}},
                        .states = std::move(states),
                        .payload = {Buffer::copied(seeded_bytes(32, place.number))},
                        .place = place}};
}

TEST(ChainEnds, EachChainGoesOnFromItsOwnEnd) {
  ChainEnds ends;
  std::vector<Result> firsts;
  for (const unsigned chain : {0, 1}) {
    const Task first = piece_at({chain, 0}, {Secret(seeded_bytes(16, chain))});
    firsts.push_back(std::get<Result>(ends.answer({}, first).outcome));
  }
  for (const unsigned chain : {0, 1}) {
    EXPECT_EQ(summary_of(std::get<Result>(ends.answer({}, piece_at({chain, 1})).outcome)),
              summary_of(execute(piece_at({chain, 1}, firsts[chain].states))));
  }
}

TEST(ChainEnds, OnlyTheNextTaskOfAChainThatHasNotEndedGetsItsStates) {
  for (const auto& [before, after] : {std::pair{ChainPlace{0, 4}, ChainPlace{0, 6}},
                                      {{0, 4}, {0, 4}},
                                      {{0, 4}, {1, 5}},
                                      {{0, 4}, {1, 0}},
                                      {{0, 4, true}, {0, 5}}}) {
    ChainEnds ends;
    ASSERT_TRUE(
        std::holds_alternative<Result>(ends.answer({}, piece_at(before, {Secret(16)})).outcome));
    EXPECT_TRUE(std::holds_alternative<Error>(ends.answer({}, piece_at(after)).outcome));
  }
}

}  // namespace
}  // namespace counterchain::test
