#include "coordinator/research/report/directory.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"
#include "tests/unit/report/occurrences.hpp"

namespace counterchain::report {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

Plot plot_named(const std::string& name) {
  return {.name = name, .title = "Title " + name, .series = {{"", {{1, 1}}}}};
}

class Results : public testing::Test {
 protected:
  std::string read(const std::string& name) const {
    return std::string(text_of(test::read_file(scratch / name)));
  }
  std::vector<std::string> results() const {
    std::vector<std::string> names;
    for (const fs::path& file : directory.results()) {
      names.push_back(file.lexically_relative(scratch.path()));
    }
    return names;
  }
  std::string page_keeping(const std::string& name) const {
    directory.write(Page{.opening = {KeptPlot{name, "Kept"}}});
    return read("report.html");
  }

  test::ScratchDirectory scratch;
  Directory directory{scratch.path()};
  Page page{.sections = {{"", {plot_named("p"), Table{"T", {"a"}, {{"1"}}}}}}};
};

TEST_F(Results, CoverPlotsAndTables) {
  directory.write(page);
  EXPECT_THAT(results(), UnorderedElementsAre("report.html", "plots/p.gp", "plots/p.svg",
                                              "plots/p.pdf", "tables/t.tex", "tables/t.csv"));
  EXPECT_EQ(read("tables/t.csv"), "a\n1\n");
  EXPECT_THAT(read("tables/t.tex"), HasSubstr("\\caption{T}\\label{tab:t}"));
  EXPECT_TRUE(directory.would_write(scratch / "tables/new.csv"));
  EXPECT_FALSE(directory.would_write(scratch / "tables.csv"));
}

TEST_F(Results, RemovalSparesWhatAUserPutOrCopied) {
  directory.write(page);
  directory.write("modes.csv", "");
  for (const std::string name : {"plots/p.gp", "plots/p.pdf", "tables/t.tex", "tables/t.csv"}) {
    const fs::path file = scratch / name;
    fs::copy(file, file.parent_path() / ("copy" + file.extension().string()));
  }
  directory.write("tables/own.csv", "");
  Directory(scratch / "").remove_results();
  EXPECT_THAT(results(), UnorderedElementsAre("plots/copy.gp", "plots/copy.pdf", "tables/copy.tex",
                                              "tables/copy.csv", "tables/own.csv"));
}

TEST_F(Results, LinksAreNeverFollowed) {
  const test::ScratchDirectory other;
  Directory(other.path()).write(page);
  const Bytes before = test::read_file(other / "tables/t.csv");
  fs::create_directory_symlink(other / "tables", scratch / "tables");
  directory.remove_results();
  fs::create_directory_symlink(other / "tables", scratch / "tables");
  page.sections[0].blocks[1] = Table{"T", {"changed"}};
  directory.write(page);
  for (const char* name : {"plots/p.pdf", "tables/t.tex", "tables/t.csv", "report.html"}) {
    fs::remove(scratch / name);
    fs::create_symlink(other / "tables/t.csv", scratch / name);
  }
  directory.write(page);
  EXPECT_EQ(test::read_file(other / "tables/t.csv"), before);
  EXPECT_EQ(read("tables/t.csv"), "changed\n");
}

TEST_F(Results, EachOfManyPlotsGetsItsOwnPicture) {
  Plot empty = plot_named("empty");
  empty.series.clear();
  directory.write(Page{.sections = {{"", {plot_named("a"), empty, plot_named("b")}}},
                       .opening = {plot_named("a"), plot_named("c")}});
  for (const std::string name : {"a", "b", "c"}) {
    EXPECT_THAT(read("plots/" + name + ".svg"), HasSubstr("Title " + name));
  }
  EXPECT_EQ(occurrences(read("report.html"), "data:image/svg"), 4);
  EXPECT_THAT(read("report.html"), HasSubstr("Not drawn: Title empty"));
  EXPECT_FALSE(fs::exists(scratch / "plots/empty.svg"));
}

TEST_F(Results, OnlyOurOwnPlotIsKept) {
  directory.write(page);
  EXPECT_THAT(page_keeping("p"), HasSubstr("<img alt=\"Kept\""));
  EXPECT_THAT(page_keeping("p"), HasSubstr("plots/p.pdf"));
  fs::remove(scratch / "plots/p.pdf");
  EXPECT_THAT(page_keeping("p"), Not(HasSubstr("plots/p.pdf")));

  fs::copy(scratch / "plots/p.gp", scratch / "plots/copy.gp");
  fs::rename(scratch / "plots/p.svg", scratch / "plots/copy.svg");
  fs::create_symlink("copy.svg", scratch / "plots/p.svg");
  for (const char* name : {"p", "copy", "missing"}) {
    EXPECT_THAT(page_keeping(name), Not(HasSubstr("Kept"))) << name;
  }
}

TEST_F(Results, AFileIsReplacedWholeOrNotAtAll) {
  directory.write("results.json", "old");
  fs::create_hard_link(scratch / "results.json", scratch / "reader");
  directory.write("results.json", "new");
  EXPECT_EQ(read("reader"), "old");

  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const auto failed = test::fails(Failure::io, "results.json",
                                  [&] { directory.write("results.json", "too long"); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(failed);
  EXPECT_EQ(read("results.json"), "new");
  EXPECT_THAT(scratch.names(), ElementsAre("reader", "results.json"));
}

}  // namespace
}  // namespace counterchain::report
