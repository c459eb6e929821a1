#include "common/task/receipt.hpp"

#include <gtest/gtest.h>

#include "common/segment/gmac/gmac.hpp"
#include "common/segment/segment.hpp"
#include "common/task/execute.hpp"

namespace counterchain {
namespace {

Task task_with_receipt(Secret key) {
  const Scheme scheme;
  Task task = sample_of(
      {Operation::seal_segment, scheme, "auto", Secret::random(segment_keys_size(scheme)), {{}}},
      5000);
  task.wants_digest = true;
  task.receipt_key = std::move(key);
  return task;
}

TEST(Receipt, IsAGmacUnderItsOwnKeyOrElseSha256) {
  Task task = task_with_receipt(Secret::random(receipt_key_size));
  const ByteView key = task.receipt_key.view();
  const Result keyed = execute(task);
  EXPECT_EQ(keyed.digest, copy_of(encrypted_gmac(key.first(32), key.last(32), keyed.data.bytes(),
                                                 scalar_kernel)));
  EXPECT_TRUE(summary_of(keyed).is_keyed);

  task.receipt_key = {};
  const Result plain = execute(task);
  EXPECT_EQ(plain.digest, copy_of(sha256({keyed.data.bytes()})));
  EXPECT_FALSE(summary_of(plain).is_keyed);
}

TEST(Receipt, MayLackTheKeyThatWasOfferedButNotHaveOneUnasked) {
  const Task with_key = task_with_receipt(Secret::random(receipt_key_size));
  const Task without = task_with_receipt({});
  EXPECT_TRUE(fits(execute(with_key), with_key));
  EXPECT_TRUE(fits(execute(without), with_key));
  EXPECT_FALSE(fits(execute(with_key), without));
}

}  // namespace
}  // namespace counterchain
