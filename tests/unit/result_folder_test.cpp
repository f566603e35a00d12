#include "journal/result_folder.hpp"

#include <gtest/gtest.h>

#include "journal/writer.hpp"
#include "model/error.hpp"

namespace sanrun {
namespace {

class ResultFolderTest : public testing::Test {
 protected:
  static constexpr auto new_run = ResultFolder::Use::new_run;
  static constexpr auto earlier_run = ResultFolder::Use::earlier_run;
  ScratchFolder scratch;
  std::filesystem::path path = scratch.path();
};

TEST_F(ResultFolderTest, LeavesNoTraceOfARunThatNeverBegan) {
  {
    const ResultFolder folder(path / "a/b/", new_run);
    EXPECT_TRUE(exists(path / "a/b"));
  }
  {
    const ResultFolder folder(path, new_run);
  }
  EXPECT_TRUE(is_empty(path));
}

TEST_F(ResultFolderTest, RefusesWhatIsNotItsOwn) {
  write_file(path / "junit.xml", "mine");
  EXPECT_THROW(ResultFolder(path, new_run), UsageError);
  EXPECT_THROW(ResultFolder(path, earlier_run), UsageError);
  EXPECT_THROW(ResultFolder(path / "junit.xml", new_run), UsageError);
  EXPECT_THROW(ResultFolder(path / "junit.xml/below", new_run), UsageError);
  EXPECT_THROW(ResultFolder("", new_run), UsageError);
  write_file(path / "journal.jsonl", "{\"another\":\"tool\"}\n");
  EXPECT_THROW(ResultFolder(path, new_run), UsageError);
  EXPECT_EQ(read_file(path / "junit.xml", 10), "mine");
}

TEST_F(ResultFolderTest, RefusesAFolderWhileItIsHeld) {
  {
    const ResultFolder held(path, new_run);
    held.clear();
    EXPECT_THROW(ResultFolder(path, new_run), UsageError);
    EXPECT_THROW(ResultFolder(path, earlier_run), UsageError);
  }
  EXPECT_TRUE(ResultFolder(path, earlier_run).holds_result());
}

TEST_F(ResultFolderTest, RemovesOnlyItsOwnFilesAndOnlyWhenAsked) {
  const JournalWriter journal(path / "journal.jsonl");
  create_directory(path / "logs");
  const auto own = {"junit.xml",           "results.json",         "results.json.partial", "summary.md",
                    "junit-2.xml",         "junit-10.xml.partial", "findings.sarif",       "report.html",
                    "logs/process-12.log", "logs/replay-1.txt"};
  const auto users = {"notes.txt", "junit-mine.xml", "logs/process-12.log.kept"};
  for (const auto& names : {own, users}) {
    for (const char* name : names) write_file(path / name, "x");
  }
  const ResultFolder folder(path, new_run);
  for (const char* name : own) EXPECT_TRUE(exists(path / name)) << name;
  folder.clear();
  for (const char* name : own) EXPECT_FALSE(exists(path / name)) << name;
  for (const char* name : users) EXPECT_TRUE(exists(path / name)) << name;
}

}  // namespace
}  // namespace sanrun
