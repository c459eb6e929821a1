#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <future>
#include <latch>

#include "common/base/host.hpp"
#include "coordinator/archive/failures.hpp"
#include "coordinator/archive/lease_watch.hpp"
#include "tests/unit/archive/fixture.hpp"

namespace counterchain::test {
namespace {

class Leasing : public WithBox {
 protected:
  void take_and_release() const { Lease(lock, "box", caller).require_held(); }

  // As a holder leaves it, but with that term. Returns its sign.
  fs::path leave(const std::string& label, int milliseconds) const {
    put(lock, fmt::format("lease {} {} 7 faraway\n", label, milliseconds));
    const fs::path sign = box / (files.sign_start(label) + "00000000.tmp");
    put(sign, "");
    return sign;
  }

  const fs::path lock = box / lock_name;
  const LeaseFiles files{lock};
  const std::string faraway = "0123456789abcdef-7-1-0123456789abcdef";
};

TEST_F(Leasing, ALiveHolderOnThisHostIsRefusedAtOnce) {
  std::optional<Lease> first(std::in_place, lock, "box", caller);
  const std::string text = text_in(lock);
  EXPECT_TRUE(
      fails(Failure::usage,
            fmt::format("another run is writing to box: process {} on {}", getpid(), host_name()),
            [&] { take_and_release(); }));
  EXPECT_THAT(notices, IsEmpty());
  Lease(box / "another", "box", caller).require_held();
  first->require_held();
  EXPECT_EQ(text_in(lock), text);
  first.reset();
  take_and_release();
  EXPECT_THAT(names_in(box), IsEmpty());
}

TEST_F(Leasing, ADeadHolderOnThisHostIsTakenOverAtOnce) {
  const std::string place = new_holder_label().substr(0, 16);
  // A process that has ended, and one whose number is another's by now.
  for (const pid_t process : {99'999'999, getpid()}) {
    leave(fmt::format("{}-{}-0-0", place, process), 30'000);
    take_and_release();
    // Likewise of an older program.
    put(lock, fmt::format("{} {} 0\n", host_name(), process));
    take_and_release();
    EXPECT_THAT(names_in(box), IsEmpty());
  }
  for (const std::string& after_a_power_cut : {std::string(), std::string(80, '\0')}) {
    put(lock, after_a_power_cut);
    take_and_release();
  }
  EXPECT_THAT(names_in(box), IsEmpty());
  EXPECT_THAT(notices, IsEmpty());
}

TEST_F(Leasing, AnOlderProgramThatMayBeAliveKeepsItsLock) {
  // As one in another container with this host's name would.
  const File directory = File::open(box, O_RDONLY);
  ASSERT_EQ(flock(directory.descriptor(), LOCK_EX), 0);
  for (const std::string& text :
       Strings{"faraway 99999999 1\n", "something else", host_name() + " 99999999 1\n"}) {
    put(lock, text);
    EXPECT_TRUE(fails(Failure::usage, "remove " + lock.string(), [&] { take_and_release(); }));
    EXPECT_EQ(text_in(lock), text);
  }
}

TEST_F(Leasing, ASilentHolderIsTakenOverAfterItsTerm) {
  for (const bool has_sign : {true, false}) {
    if (const fs::path sign = leave(faraway, 50); !has_sign) {
      fs::remove(sign);
    }
    take_and_release();
    EXPECT_THAT(std::exchange(notices, {}),
                ElementsAre(HasSubstr("0.05 s to see if process 7 on faraway")));
    EXPECT_THAT(names_in(box), IsEmpty());
  }
}

TEST_F(Leasing, AWaitIsBoundedAndCanBeCancelled) {
  leave(faraway, 1'000'000'000);
  caller.on_pulse = [] { throw Error(Failure::workers, "cancelled"); };
  EXPECT_TRUE(fails(Failure::workers, "cancelled", [&] { take_and_release(); }));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("up to 50 s")));
  EXPECT_THAT(names_in(box), testing::SizeIs(2));
}

TEST_F(Leasing, ARenewalEndsTheWait) {
  const fs::path sign = leave(faraway, 30'000);
  caller.on_notice = [&](Notice /*notice*/, const std::string& /*text*/) {
    fs::rename(sign, box / (files.sign_start(faraway) + "00000001.tmp"));
  };
  EXPECT_TRUE(fails(Failure::usage, "process 7 on faraway", [&] { take_and_release(); }));
  EXPECT_THAT(names_in(box), testing::SizeIs(2));
}

TEST_F(Leasing, OfManyContendersOneWins) {
  constexpr int contenders = 6;
  for (int round = 0; round < 10; ++round) {
    leave(faraway, 1);
    std::latch start(contenders);
    std::vector<std::future<std::unique_ptr<Lease>>> attempts(contenders);
    for (auto& attempt : attempts) {
      attempt = std::async(std::launch::async, [&] {
        start.arrive_and_wait();
        return or_nothing([&] { return std::make_unique<Lease>(lock, "box", Caller()); });
      });
    }
    std::vector<std::unique_ptr<Lease>> winners(contenders);
    std::ranges::transform(attempts, winners.begin(), [](auto& attempt) { return attempt.get(); });
    std::erase(winners, nullptr);
    ASSERT_EQ(winners.size(), 1);
    winners[0]->require_held();
    winners.clear();
    EXPECT_THAT(names_in(box), IsEmpty());
  }
}

TEST_F(Leasing, ASignThatWasSweptAwayIsMadeAgainUnlessAnotherContends) {
  Lease own(lock, "box", caller);
  const auto sweep = [&] {
    while (!fs::remove(box / files.signs().at(0))) {
    }
  };
  sweep();
  own.require_held();
  sweep();
  put(box / (files.sign_start(faraway) + "00000000.tmp"), "");
  EXPECT_TRUE(fails(Failure::io, "has taken the lock of box", [&] { own.require_held(); }));
}

TEST_F(Leasing, OneThatWasTakenAwayIsLeftToItsNewHolder) {
  std::optional<Lease> unaware(std::in_place, lock, "box", caller);
  fs::remove(lock);
  std::optional<Lease> aware(std::in_place, lock, "box", caller);
  fs::remove(lock);
  Lease last(lock, "box", caller);
  EXPECT_TRUE(fails(Failure::io, "has taken the lock", [&] { aware->require_held(); }));
  aware.reset();
  unaware.reset();
  last.require_held();
  EXPECT_THAT(names_in(box), testing::SizeIs(2));
}

TEST_F(Leasing, ASignalsCleanupsReleaseItButNotAForkedChilds) {
  Cleanups cleanups;
  std::optional<Lease> own(std::in_place, lock, "box", Caller{.cleanups = &cleanups});
  const pid_t child = fork();
  if (child == 0) {
    cleanups.front()();
    own.reset();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  own->require_held();
  cleanups.front()();
  EXPECT_THAT(names_in(box), IsEmpty());
}

}  // namespace
}  // namespace counterchain::test
