#include "clprintf2vk/decoder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clprintf2vk/error.h"
#include "tests/printf/random_conversion.h"
#include "translator/abi/record.h"

namespace clprintf2vk {
namespace {

using testing::ElementsAre;
using Kind = PrintOperand::Kind;
using Words = std::vector<uint32_t>;

enum Site : uint32_t { kNumber = kRecordTag, kCopies, kChoice, kCopiedFormat, kWide };

const std::vector<PrintSite> kSites{
    {.format = "%u\n", .operands = {{Kind::kInteger}}, .kernel = "k", .location = {"a\"b.cl", 7}},
    {.format = "%s%.2s", .operands = {{Kind::kCopiedString}, {Kind::kCopiedString}}},
    {.format = "%s\n", .operands = {{.kind = Kind::kKnownString, .strings = {"no", "yes", {}}}}},
    {.operands = {{Kind::kInteger}, {Kind::kPointerOrString}}},
    {.format = "%*u", .operands = {{Kind::kInteger}, {Kind::kInteger}}},
};

Words WithText(Words words, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) {
    const size_t start = words.size();
    words.resize(start + (text.size() + 7) / 8 * 2, 0x3F3F3F3F);
    text.copy(reinterpret_cast<char*>(words.data() + start), text.size());
  }
  return words;
}

struct Decoded {
  std::string text;
  DecodeSummary summary;
};

Decoded Decode(const Words& words, bool has_work_item = false, const DecodeOptions& options = {}) {
  Decoded result;
  result.summary =
      RecordDecoder(kSites, has_work_item).WriteText(words, options, [&](std::string_view block) {
        result.text += block;
      });
  return result;
}

TEST(DecoderTest, ReadsCopiedAndKnownStrings) {
  EXPECT_EQ(Decode(WithText({kCopies, 9, 3}, {"nine %d b", "abc"})).text, "nine %d bab");
  EXPECT_EQ(Decode({kCopies, kNullString, 0}).text, "(null)");
  EXPECT_EQ(Decode({kChoice, 1, kChoice, 0, kChoice, 2}).text, "yes\nno\n(null)\n");
}

TEST(DecoderTest, MarksACutOnlyWhereTextIsMissing) {
  EXPECT_EQ(Decode(WithText({kCopies, kStringWasCut | 3, kStringWasCut | 2}, {"abc", "de"})).text,
            "abc<printf: string cut after 3 bytes>de");
}

TEST(DecoderTest, ReadsCopiedFormats) {
  const auto print = [](std::string_view format) {
    return Decode(WithText({kCopiedFormat, static_cast<uint32_t>(format.size()), 5, 0xAB, 0, 2},
                           {format, "hi"}))
        .text;
  };
  EXPECT_EQ(print("%d %s"), "5 hi");
  EXPECT_EQ(print("%x %p"), "5 0xab");
  EXPECT_EQ(print("%f %s"),
            R"(<printf: "%f" needs a float, but operand 1 is a 32-bit integer> hi)");
  EXPECT_EQ(print("%*s%d"), R"(   hi<printf: "%d" needs operand 3, but the call has 2>)");
  EXPECT_THAT(print("%n"), testing::StartsWith("<printf: \"%n\" writes to memory"));
  EXPECT_EQ(Decode({kCopiedFormat, kNullString, 5, 0, 0, kNullString}).text, "(null)");
}

TEST(DecoderTest, HandlesMoreCopiedFormatsThanItRemembers) {
  Words words;
  std::string expected;
  for (uint32_t i = 0; i < 3000; ++i) {
    const std::string format = std::string(100, '.') + std::to_string(i % 2000) + " %u\n";
    const Words record =
        WithText({kCopiedFormat, static_cast<uint32_t>(format.size()), i, 0, 0, 0}, {format});
    words.insert(words.end(), record.begin(), record.end());
    expected += CPrintf(format, i);
  }
  EXPECT_TRUE(Decode(words).text == expected);
}

TEST(DecoderTest, SkipsZerosWithoutCallingThemDamage) {
  const Decoded decoded = Decode({0, kNumber, 1, 0, 0, 0, kNumber, 0, 0});
  EXPECT_EQ(decoded.text, "1\n0\n");
  EXPECT_EQ(decoded.summary.calls, 2);
  EXPECT_EQ(decoded.summary.record_words, 4);
  EXPECT_EQ(decoded.summary.damaged_words, 0);
}

TEST(DecoderTest, ResumesAfterEachKindOfDamage) {
  const Words damages[] = {{0xDEADBEEF, 1},
                           {kRecordTag | 999, 1},
                           {kChoice, 3},
                           {kCopies, kMaxCopiedBytes + 1, 1},
                           {kCopies, 1000, 1}};
  for (Words words : damages) {
    const size_t damaged = words.size();
    words.insert(words.begin(), {kNumber, 1});
    words.insert(words.end(), {kNumber, 2});
    const Decoded decoded = Decode(words);
    EXPECT_EQ(decoded.text, "1\n2\n");
    EXPECT_EQ(decoded.summary.damaged_words, damaged);
  }
}

TEST(DecoderTest, FindsDamageAtEachPlaceOfALongRun) {
  constexpr size_t kRecords = 300;
  const Words record{kChoice, 1, 0};
  for (size_t damaged = 0; damaged < kRecords * record.size(); ++damaged) {
    Words words;
    for (size_t i = 0; i < kRecords; ++i) words.insert(words.end(), record.begin(), record.end());
    words[damaged] = 3;
    const bool hits_padding = damaged % record.size() == 2;
    std::string wanted;
    for (size_t i = hits_padding ? 0 : 1; i < kRecords; ++i) wanted += "yes\n";
    const Decoded decoded = Decode(words);
    ASSERT_EQ(decoded.text, wanted) << damaged;
    ASSERT_EQ(decoded.summary.damaged_words, hits_padding ? 1 : 2) << damaged;
  }
}

TEST(DecoderTest, PrintsTheWholeRecordsOfARunThatIsCutShort) {
  const Words whole{kNumber, 1, 0, kNumber, 22, 0, kNumber, 333, 0};
  const std::string_view texts[] = {"", "1\n", "1\n22\n", "1\n22\n333\n"};
  for (size_t size = 0; size <= whole.size(); ++size)
    EXPECT_EQ(Decode(Words(whole.begin(), whole.begin() + size)).text, texts[(size + 1) / 3]);
}

TEST(DecoderTest, PrintsNothingOfARecordThatIsCutShort) {
  const Words whole = WithText({kCopies, 9, 3}, {"nine byte", "abc"});
  for (size_t size = 0; size < whole.size(); ++size) {
    const Decoded decoded = Decode(Words(whole.begin(), whole.begin() + size));
    EXPECT_EQ(decoded.text, "");
    EXPECT_EQ(decoded.summary.damaged_words, size);
  }
}

TEST(DecoderTest, AccountsForEveryWordOfRandomStreams) {
  ConversionGenerator random(4);
  for (int round = 0; round < 2000; ++round) {
    Words words(random.Below(100));
    for (uint32_t& word : words) {
      word = random.OneIn(4)   ? kRecordTag | random.Below(kSites.size())
             : random.OneIn(2) ? 1 + random.Below(20)
                               : static_cast<uint32_t>(random.NextInteger(32)) | 1;
    }
    const DecodeSummary summary = Decode(words, round % 2 == 0, {.sort = true}).summary;
    ASSERT_EQ(summary.record_words + summary.damaged_words, words.size());
  }
}

TEST(DecoderTest, HandsFaultsBackRaw) {
  const uint32_t fault = kRecordTag | kFaultSite;
  const Words words{fault, 5,     0, 0, 9, 1, 2, kNumber, 0,     0, 0,
                    1,     fault, 3, 0, 0, 8, 0, 0,       fault, 1};
  const Decoded decoded = Decode(words, true, {.sort = true, .global_offset = {100, 0, 1}});
  EXPECT_EQ(decoded.text, "1\n");
  EXPECT_EQ(decoded.summary.damaged_words, 2);
  ASSERT_EQ(decoded.summary.faults.size(), 2);
  EXPECT_EQ(decoded.summary.faults[1].work_item, (WorkItem{105, 0, 1}));
  EXPECT_EQ(decoded.summary.faults[1].access, 9);
  EXPECT_EQ(decoded.summary.faults[1].pointer, 0x200000001);
  EXPECT_EQ(RecordDecoder(kSites, true).Summarize(words).faults[0].access, 9);
}

TEST(DecoderTest, SortsDenseAndSparseRangesStablyWithXFastest) {
  for (const uint32_t spread : {1U, 0x20000000U}) {
    ConversionGenerator random(spread);
    Words words;
    std::vector<std::array<uint32_t, 4>> calls;
    for (uint32_t i = 0; i < 50'000; ++i) {
      const auto [z, y, x, number] = calls.emplace_back(std::array{
          random.Below(3) * spread, random.Below(5) * spread, random.Below(7) * spread, i});
      words.insert(words.end(), {kNumber, x, y, z, number});
    }
    std::ranges::sort(calls);
    std::string expected;
    for (const auto& call : calls) expected += std::to_string(call[3]) + '\n';
    EXPECT_TRUE(Decode(words, true, {.sort = true}).text == expected);
  }
}

TEST(DecoderTest, TagsCallsAndPassesMessages) {
  const Words words{kNumber, 1, 2, 3, 42, kChoice, 0, 0, 0, 1};
  const DecodeOptions options{.global_offset = {1ULL << 40, 0, 10}, .style = TextStyle::kTagged};
  EXPECT_EQ(Decode(words, true, options).text,
            "[1099511627777,2,13 a\"b.cl:7] 42\n[1099511627776,0,10] yes\n");

  std::vector<std::tuple<std::string, uint64_t, const PrintSite*>> seen;
  RecordDecoder(kSites, true).ForEachMessage(words, options, [&](const Message& message) {
    seen.emplace_back(message.text, message.work_item->at(2), message.site);
  });
  EXPECT_THAT(seen,
              ElementsAre(std::tuple("42\n", 13, &kSites[0]), std::tuple("yes\n", 10, &kSites[2])));
}

TEST(DecoderTest, WritesJsonWithTheWorkItemAndLine) {
  const std::string line = Decode({kNumber, 1, 2, 3, 42}, true, {.style = TextStyle::kJson}).text;
  EXPECT_EQ(nlohmann::json::parse(line), nlohmann::json::parse(R"({"work_item": [1, 2, 3],
      "kernel": "k", "file": "a\"b.cl", "line": 7, "text": "42\n"})"));
}

TEST(DecoderTest, JsonIsValidAndLosesNoByte) {
  const std::string_view valid[] = {"plain text ", "\"",   "\\", "\n", {"\0", 1},
                                    "\x1f",        "\x7f", "µ",  "日", "😀"};
  const std::string_view invalid[] = {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                      "\xe6\x97 "};
  ConversionGenerator random(5);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    bool is_valid = true;
    for (uint32_t i = random.Below(12); i > 0; --i) {
      const bool spoil = random.OneIn(12);
      text +=
          spoil ? invalid[random.Below(std::size(invalid))] : valid[random.Below(std::size(valid))];
      is_valid &= !spoil;
    }
    const Words words = WithText({kCopies, static_cast<uint32_t>(text.size()), 0}, {text});
    const auto object =
        nlohmann::json::parse(Decode(words, false, {.style = TextStyle::kJson}).text);
    std::string hex;
    for (const char c : text) hex += CPrintf("%02hhx", c);
    ASSERT_EQ(object.contains("hex"), !is_valid);
    ASSERT_EQ(object.at(is_valid ? "text" : "hex").get<std::string>(), is_valid ? text : hex);
  }
}

Words Flood(uint32_t lines) {
  Words words;
  for (uint32_t i = 0; i < lines; ++i) words.insert(words.end(), {kNumber, i});
  return words;
}

TEST(DecoderTest, KeepsTheOrderOnAnyNumberOfThreads) {
  std::string expected;
  for (uint32_t i = 0; i < 500'000; ++i) expected += std::to_string(i) + '\n';
  for (const unsigned threads : {0, 1, 2, 7}) {
    EXPECT_TRUE(Decode(Flood(500'000), false, {.threads = threads}).text == expected) << threads;
  }
}

TEST(DecoderTest, BoundsItsBlocksWhenSmallRecordsPrintMuch) {
  Words words;
  for (uint32_t i = 0; i < 1000; ++i) words.insert(words.end(), {kWide, 50'000, i % 10});
  size_t calls = 0;
  RecordDecoder(kSites, false).WriteText(words, {.threads = 3}, [&](std::string_view block) {
    ASSERT_LT(block.size(), 4 << 20);
    ASSERT_EQ(block.size() % 50'000, 0);
    for (; !block.empty(); block.remove_prefix(50'000))
      ASSERT_EQ(block[49'999], '0' + calls++ % 10);
  });
  EXPECT_EQ(calls, 1000);
}

TEST(DecoderTest, StopsWhenTheSinkThrows) {
  int blocks = 0;
  const TextSink sink = [&](std::string_view) {
    if (++blocks == 2) throw Error("broken pipe");
  };
  EXPECT_THROW(RecordDecoder(kSites, false).WriteText(Flood(500'000), {.threads = 4}, sink), Error);
  EXPECT_EQ(blocks, 2);
}

TEST(DecoderTest, RefusesSitesThatNoRecordCanHold) {
  const std::vector<PrintOperand> bad[] = {
      {{Kind::kInteger, 0}},
      {{Kind::kInteger, 65}},
      {{Kind::kFloat, 8}},
      {{Kind::kFloat, 32, 17}},
      {{Kind::kKnownString}},
      std::vector(kMaxFixedWords + 1, PrintOperand{}),
      std::vector(kMaxCopiedStrings + 1, PrintOperand{Kind::kCopiedString})};
  for (const auto& operands : bad) {
    const PrintSite site{.format = "", .operands = operands};
    EXPECT_THROW(RecordDecoder({&site, 1}, false), Error);
  }
}

}  // namespace
}  // namespace clprintf2vk
