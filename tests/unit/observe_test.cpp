#include <fmt/core.h>
#include <gtest/gtest.h>

#include "observe/message_splitter.hpp"
#include "observe/output_log.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::string_view splitter_token = "#0123456789abcde";
static_assert(splitter_token.size() == probe::token_size);

std::string probe_message(probe::Kind kind, std::string_view payload) {
  return fmt::format("{}{}{:04x}{}", splitter_token, static_cast<char>(kind), payload.size(), payload);
}

// The output, with each message in its place as <KIND:PAYLOAD>.
std::string transcript_of(const std::vector<std::string_view>& pieces) {
  std::string transcript;
  MessageSplitter splitter(
      std::string(splitter_token), [&](std::string_view bytes) { transcript += bytes; },
      [&](probe::Kind kind, std::string_view payload) {
        transcript += fmt::format("<{}:{}>", static_cast<char>(kind), payload);
      });
  for (const std::string_view piece : pieces) splitter.feed(piece);
  splitter.finish();
  return transcript;
}

TEST(MessageSplitter, GivesTheSameWhereverTheBytesAreCut) {
  const std::string nul(1, '\0');
  const std::string whole = probe_message(probe::Kind::hello, "11") + "out" + nul + "#0123" +
                            probe_message(probe::Kind::event, splitter_token) +
                            probe_message(probe::Kind::dying, "") + "#0123456789abcdfX0000 #01";
  const std::string expected = "<H:11>out" + nul + "#0123<E:#0123456789abcde><X:>#0123456789abcdfX0000 #01";
  const std::string_view bytes = whole;
  std::vector<std::string_view> single_bytes;
  for (std::size_t cut = 0; cut < bytes.size(); ++cut) {
    EXPECT_EQ(transcript_of({bytes.substr(0, cut), bytes.substr(cut)}), expected) << cut;
    single_bytes.push_back(bytes.substr(cut, 1));
  }
  EXPECT_EQ(transcript_of(single_bytes), expected);
}

TEST(MessageSplitter, AMessageThatIsCutShortIsOnlyOutput) {
  const std::string message = probe_message(probe::Kind::leak_check, "fown.12");
  for (std::size_t size = 0; size < message.size(); ++size) {
    const std::string bytes = "out" + message.substr(0, size);
    EXPECT_EQ(transcript_of({bytes}), bytes);
  }
}

class OutputLogTest : public testing::Test {
 protected:
  ScratchFolder scratch;
  OutputLog log{scratch.path() / "log", 8};
};

TEST_F(OutputLogTest, KeepsShortStretchesWholeAndApart) {
  log.write("1234");
  log.write("5678");
  const LogSpan first = log.end_stretch();
  const LogSpan empty = log.end_stretch();
  log.write("next");
  EXPECT_EQ(log.read(log.end_stretch(), 100), "next");
  EXPECT_EQ(log.read(first, 100), "12345678");
  EXPECT_EQ(log.read(empty, 100), "");
  EXPECT_EQ(read_file(scratch.path() / "log", 100), "12345678next");
}

TEST_F(OutputLogTest, KeepsTheEndsOfAFloodAndCountsTheRest) {
  const std::string flood = "head" + std::string(1000, '.') + "tail";
  for (const std::size_t piece : {1, 3, 7, 500, 2000}) {
    for (std::size_t at = 0; at < flood.size(); at += piece) log.write(flood.substr(at, piece));
    const std::string kept = log.read(log.end_stretch(), flood.size());
    const std::string tail = kept.substr(kept.rfind('\n') + 1);
    EXPECT_TRUE(tail.ends_with("tail") && tail.size() <= 8) << tail;
    EXPECT_EQ(kept, "head" + cut_mark(flood.size() - 4 - tail.size()) + tail);
  }
}

TEST_F(OutputLogTest, ReadsNoMoreThanItIsAskedFor) {
  log.write("12345678");
  EXPECT_EQ(log.read(log.end_stretch(), 4), "12" + cut_mark(4) + "78");
}

}  // namespace
}  // namespace sanrun
