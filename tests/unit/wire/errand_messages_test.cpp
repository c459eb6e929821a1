#include <gmock/gmock.h>

#include <unistd.h>
#include "common/task/execute.hpp"
#include "common/wire/messages.hpp"
#include "tests/support/data.hpp"
#include "tests/support/failure.hpp"

namespace counterchain::test {
namespace {

namespace fs = std::filesystem;
using Kind = Errand::Kind;

// A worker's side, and the wire both ways.
class ErrandMessages : public testing::Test {
 protected:
  ErrandMessages() {
    fs::create_directories(scratch.path() / "share" / "tree" / hidden);
    write_file(scratch / "secret", bytes_of("secret"));
    fs::create_directory_symlink("../..", scratch / "share/tree/up");
  }

  Result run(std::vector<Errand> list) {
    task = {.work = Errands{"tree", std::move(list)}};
    Task received = std::get<TaskRequest>(decode_request(encode({}, task))).task;
    std::get<Errands>(received.work).root = &root;
    return std::get<Result>(
        std::get<Reply>(decode_response(encode(Reply{{}, execute(received)}))).outcome);
  }

  ScratchDirectory scratch;
  std::string hidden = temporary_file_name();
  NodeRoot root{scratch / "share", true, [](std::uint64_t /*bytes*/) {}};
  std::shared_ptr<Metadata> empty_file =
      std::make_shared<Metadata>(Metadata{S_IFREG | 0400, geteuid(), getegid(), 0, {-5, 7}});
  Task task;
};

TEST_F(ErrandMessages, AWorkerMakesNamesAndFindsAFile) {
  run({{Kind::make, hidden + "/f", {}, empty_file},
       {.kind = Kind::name,
        .path = hidden + "/f",
        .other = "f",
        .metadata = empty_file,
        .follows = true}});
  const Result result =
      run({{Kind::look, "f"}, {Kind::look, "up"}, {Kind::list, ""}, {Kind::status, "gone"}});
  ASSERT_TRUE(fits(result, task));
  EXPECT_EQ(result.sightings[0].status.st_mode, S_IFREG | 0400);
  EXPECT_EQ(nanoseconds_of(result.sightings[0].status.st_mtim), -4'999'999'993);
  EXPECT_EQ(result.sightings[1].content, "../..");
  EXPECT_EQ(result.sightings[2].content, hidden + std::string("\0f\0up\0", 6));
  EXPECT_EQ(result.sightings[3].status.st_mode, 0);
}

TEST_F(ErrandMessages, NoneLeadsOutOfTheShareOrMakesAnythingInTheOpen) {
  const Result result = run({{Kind::look, "../../secret"},
                             {Kind::describe, "up/secret"},
                             {Kind::list, "up"},
                             {Kind::finish, "up", {}, empty_file},
                             {Kind::make, "f", {}, empty_file},
                             {Kind::link, hidden + "/f", "up/secret", empty_file},
                             {Kind::name, "up", "down", empty_file}});
  for (const Sighting& found : result.sightings) {
    EXPECT_NE(found.problem, nullptr) << found.number;
    EXPECT_EQ(found.status.st_mode, 0) << found.number;
  }
  EXPECT_EQ(result.sightings.size(), 7);
}

TEST_F(ErrandMessages, AWorkerThatServesOthersOnlyLooks) {
  root.serves_others = true;
  EXPECT_EQ(run({{Kind::look, hidden}}).sightings.at(0).problem, nullptr);
  EXPECT_TRUE(fails(Failure::workers, "only for the coordinator that has started it",
                    [&] { run({{Kind::make, hidden + "/f", {}, empty_file}}); }));
}

TEST_F(ErrandMessages, NamesThatNoDirectoryHasDoNotFit) {
  Result result = run({{Kind::list, ""}});
  for (std::string names : {"b a ", "a a ", ".. ", "a/b ", " "}) {
    std::ranges::replace(names, ' ', '\0');
    result.sightings.at(0).content = names;
    EXPECT_FALSE(fits(result, task)) << names;
  }
  EXPECT_FALSE(fits({}, task));
}

}  // namespace
}  // namespace counterchain::test
