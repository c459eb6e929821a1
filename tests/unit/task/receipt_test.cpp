#include <gtest/gtest.h>

#include "common/format/segment/gmac/gmac.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

Task task_with_receipt(Secret key) {
  Task task = sample_of({.work = Segment{}}, 5000);
  task.receipt_key = std::move(key);
  return task;
}

TEST(Receipt, IsAGmacUnderItsOwnKey) {
  const Task task = task_with_receipt(Secret::random(receipt_key_size));
  const ByteView key = task.receipt_key.view();
  const Result result = execute(task);
  EXPECT_EQ(result.receipt,
            copy_of(library_gmac(key.first(32), key.last(32), result.data.bytes())));
}

TEST(Receipt, ComesJustWhenItIsAskedFor) {
  const Task with_key = task_with_receipt(Secret::random(receipt_key_size));
  const Task without = task_with_receipt({});
  EXPECT_TRUE(fits(execute(with_key), with_key));
  EXPECT_TRUE(fits(execute(without), without));
  EXPECT_FALSE(fits(execute(without), with_key));
  EXPECT_FALSE(fits(execute(with_key), without));
}

TEST(Sample, HasAsManySegmentsAsItsTask) {
  const Task sample = sample_of({.work = Segment{.piece = {250}, .each_size = 100}}, 64);
  EXPECT_EQ(std::get<Segment>(sample.work).count(), 3);
  EXPECT_TRUE(fits(execute(sample), sample));
}

// A result with a fault is not rechecked, and only a pack can have one.
TEST(Result, OfASegmentCannotHaveAFault) {
  const Task task = task_with_receipt({});
  Result result = execute(task);
  result.faults.emplace_back();
  EXPECT_FALSE(fits(result, task));
}

}  // namespace
}  // namespace counterchain
