#include "coordinator/engine/settings.hpp"

#include <set>

#include "tests/unit/engine/fixture.hpp"

namespace counterchain::test {
namespace {

TEST(Settings, NoCommandHasTwoRowsOfOneNameOrLetter) {
  std::vector<Calls> commands{Calls::encrypt | Calls::encrypt_raw,
                              Calls::decrypt | Calls::decrypt_raw};
  for (unsigned bit = 1; bit != 0; bit <<= 1) {
    commands.push_back(static_cast<Calls>(bit));
  }
  for (const Calls command : commands) {
    std::set<std::string> seen;
    for (const SettingRow& row : settings_of(command)) {
      EXPECT_TRUE(row.name.empty() || seen.emplace(row.name).second) << row.name;
      EXPECT_TRUE(row.traits.letter == 0 || seen.emplace(1, row.traits.letter).second) << row.name;
    }
  }
}

TEST(Settings, ARowSetsTheMemberOfItsOwnCall) {
  const auto forced = [](Calls call) {
    const CallSettings given = read_settings(call, [](const SettingRow& row) {
      if (row.name == "force") {
        *std::get<bool*>(row.member) = true;
      }
    });
    return std::array{given.force, given.archiving.force, given.extracting.force};
  };
  EXPECT_THAT(forced(Calls::encrypt), testing::ElementsAre(true, false, false));
  EXPECT_THAT(forced(Calls::archive), testing::ElementsAre(false, true, false));
  EXPECT_THAT(forced(Calls::extract), testing::ElementsAre(false, false, true));
}

}  // namespace
}  // namespace counterchain::test
