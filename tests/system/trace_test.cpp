#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/system/program.hpp"

namespace counterchain::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Traces : public Program {
 protected:
  Traces() { write_random("plain", 100'000); }

  // The complete events of each name. Viewers drop those that overlap on one thread.
  std::map<std::string, std::vector<json>> slices() const {
    std::map<std::string, std::vector<json>> by_name;
    std::map<int, std::map<double, double>> threads;
    const json trace = json::parse(read("trace"));
    for (const json& event : trace.at("traceEvents")) {
      if (event.at("ph") == "X") {
        by_name[event.at("name")].push_back(event);
        threads[event.at("tid")][event.at("ts")] = event.at("dur");
      }
    }
    for (const auto& [thread, events] : threads) {
      double end = 0;
      for (const auto& [start, duration] : events) {
        EXPECT_GE(start, end) << "on thread " << thread;
        end = start + duration;
      }
    }
    return by_name;
  }

  const std::string encrypt =
      "counterchain encrypt --raw --cipher des --processes 2 --key-hex 0123456789abcdef "
      "--iv-hex 0000000000000001 plain ";
};

TEST_F(Traces, ShowEachTasksWayAndThenTheMac) {
  ok(encrypt + "--local 2 --task-size 10kB --trace trace --stats stats -o traced");
  ok(encrypt + "| cmp - traced");
  const auto found = slices();
  const json stats = json::parse(read("stats"));
  EXPECT_EQ(stats["workers"][0]["tasks"], 5);
  ASSERT_EQ(found.at("compute").size(), 10U);
  std::set<std::pair<int, json>> processes;
  for (std::size_t i = 0; i < 10; ++i) {
    const json& compute = found.at("compute")[i];
    processes.emplace(compute["pid"], compute["args"]["processes"]);
    EXPECT_LE(found.at("send").at(i)["ts"], compute["ts"]);
    EXPECT_LE(compute["ts"], found.at("return").at(i)["ts"]);
    EXPECT_LE(found.at("return").at(i)["ts"], found.at("MAC").at(0)["ts"]);
  }
  EXPECT_EQ(processes, (std::set<std::pair<int, json>>{{2, {1}}, {3, {2}}}));
}

TEST_F(Traces, CoverSealedFilesOnThreads) {
  ok("counterchain keygen -o key; counterchain encrypt -k key --segment-size 30kB plain -o sealed");
  ok("counterchain decrypt -k key sealed --trace trace | cmp - plain");
  EXPECT_EQ(slices().at("compute").size(), 4U);
}

TEST_F(Traces, PutASweepsTimedRunsEndToEnd) {
  ok("counterchain sweep --simulate --mode ctr --nodes 1,4 --sizes 40kB --task-size 10kB "
     "--repeat 2 --trace trace");
  EXPECT_EQ(slices().at("compute").size(), 2U * 2 * 4);
  EXPECT_THAT(read("trace"), HasSubstr("simulated 100mbit, run 2"));
}

TEST_F(Traces, ReplaceAnEarlierTraceAndNothingElse) {
  write("precious", "abc");
  ok(encrypt + "--trace trace >/dev/null; " + encrypt + "--trace trace >/dev/null");
  refused(encrypt + "--trace precious -o out", 2, "precious");
  refused(encrypt + "--trace plain --force -o out", 2, "the input");
  refused(encrypt + "--trace out -o out", 2, "same file");
  refused(encrypt + "--trace same --stats same -o out", 2, "same file");
  refused("counterchain sweep --trace results/results.json", 2, "its own results");
  EXPECT_EQ(read("precious"), "abc");
  EXPECT_FALSE(exists("out"));
}

}  // namespace
}  // namespace counterchain::test
