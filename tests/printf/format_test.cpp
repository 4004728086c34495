#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <climits>

#include "clprintf2vk/decoder.h"
#include "clprintf2vk/error.h"
#include "tests/printf/random_conversion.h"
#include "translator/abi/record.h"
#include "translator/format/binding.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using Kind = PrintOperand::Kind;
using Operands = std::vector<PrintOperand>;

const PrintOperand kInt{Kind::kInteger, 32};
const PrintOperand kLong{Kind::kInteger, 64};
const PrintOperand kFloat{Kind::kFloat, 32};
const PrintOperand kDouble{Kind::kFloat, 64};
const PrintOperand kPointer{Kind::kPointer, 64};

PrintOperand Known(std::optional<std::string> text) {
  return {.kind = Kind::kKnownString, .strings = {std::move(text)}};
}

std::string Print(const std::string& format, const Operands& operands, std::vector<uint32_t> words,
                  PrintSite::Dialect dialect = PrintSite::Dialect::kC) {
  const PrintSite site{.dialect = dialect, .format = format, .operands = operands};
  words.insert(words.begin(), kRecordTag);
  std::string text = "no message";
  RecordDecoder({&site, 1}, false).ForEachMessage(words, {}, [&](const Message& message) {
    text = message.text;
  });
  return text;
}

std::string PrintWide(const std::string& format, const PrintOperand& operand, uint64_t bits) {
  return Print(format, {operand}, {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)});
}

TEST(FormatterTest, AgreesWithSnprintfOnAMillionRandomConversions) {
  ConversionGenerator generator(1);
  for (int i = 0; i < 1'000'000; ++i) {
    const RandomConversion conversion = generator.Next();
    std::vector<uint32_t> words;
    conversion.AppendWords(words);
    ASSERT_EQ(Print(conversion.format, {conversion.operand}, words), conversion.expected)
        << conversion.format << " of " << conversion.operand.bits << " bits " << std::hex
        << conversion.values[0];
  }
}

TEST(FormatterTest, AgreesWithSnprintfOnStringsCharactersPointersAndStars) {
  ConversionGenerator generator(2);
  for (int i = 0; i < 20'000; ++i) {
    const std::string prefix = generator.NextPrefix();
    const std::string text(generator.Below(12), '%');
    const auto word = static_cast<uint32_t>(generator.NextInteger(32));
    const uint64_t address = generator.NextInteger(64);
    SCOPED_TRACE(prefix);
    ASSERT_EQ(Print(prefix + "s", {Known(text)}, {}), CPrintf(prefix + "s", text.c_str()));
    ASSERT_EQ(Print(prefix + "s", {Known({})}, {}), CPrintf(prefix + "s", nullptr));
    ASSERT_EQ(Print(prefix + "c", {kInt}, {word}), CPrintf(prefix + "c", word));
    ASSERT_EQ(PrintWide(prefix + "p", kPointer, address), CPrintf(prefix + "p", address));

    const uint32_t width = generator.Below(41) - 20;
    const uint32_t precision = generator.Below(15) - 3;
    ASSERT_EQ(Print("%0*.*d|%*.*s|%.*f", {kInt, kInt, kInt, kInt, kInt, Known(text), kInt, kFloat},
                    {width, precision, word, width, precision, precision, word}),
              CPrintf("%0*.*d|%*.*s|%.*f", width, precision, word, width, precision, text.c_str(),
                      precision, std::bit_cast<float>(word)));
  }
}

TEST(FormatterTest, AgreesWithSnprintfOnEveryHalf) {
  for (uint32_t bits = 0; bits <= 0xFFFF; ++bits) {
    ASSERT_EQ(Print("%.12g", {{Kind::kFloat, 16}}, {bits}), CPrintf("%.12g", HalfValue(bits)));
  }
}

TEST(FormatterTest, AgreesWithSnprintfWhereRoundingCarriesToAPowerOfTen) {
  for (int exponent = -30; exponent <= 30; ++exponent) {
    for (int precision = 0; precision <= 24; ++precision) {
      const double power = std::stod("1e" + std::to_string(exponent));
      for (const double value :
           {power, std::nextafter(power, 0), power * 0.9999996, power * 0.96}) {
        for (const char* style : {"g", "e", "f"}) {
          const std::string format = "%#." + std::to_string(precision) + style;
          ASSERT_EQ(PrintWide(format, kDouble, std::bit_cast<uint64_t>(value)),
                    CPrintf(format, value))
              << format << " " << CPrintf("%a", value);
        }
      }
    }
  }
}

TEST(FormatterTest, ReachesTheLimitsOfWidthAndPrecision) {
  for (const char* format : {"%65535f", "%-65535.65535f", "%.65535e", "%#.65535g", "%.65535a"}) {
    for (const double value : {-DBL_MAX, DBL_TRUE_MIN, 0.0}) {
      EXPECT_TRUE(PrintWide(format, kDouble, std::bit_cast<uint64_t>(value)) ==
                  CPrintf(format, value))
          << format << " " << value;
    }
  }
}

TEST(FormatterTest, MarksARunTimeWidthAboveTheLimit) {
  const std::string mark = "<printf: width or precision above 65535 ignored>";
  EXPECT_EQ(Print("%*d", {kInt, kInt}, {0x80000000, 7}), mark + "7");
  EXPECT_EQ(Print("%.*f", {kInt, kFloat}, {65536, 0}), mark + "0.000000");
  EXPECT_EQ(Print("%.*s", {kInt, Known("all")}, {INT_MAX}), "all");
}

TEST(FormatterTest, TakesTheWidthFromTheOperandAndTheSignFromTheLetter) {
  const PrintOperand byte{Kind::kInteger, 8};
  EXPECT_EQ(Print("%d %u %x %hd", {byte, byte, byte, byte}, {200, 200, 200, 200}),
            "-56 200 c8 -56");
  EXPECT_EQ(Print("%d", {{Kind::kInteger, 24}}, {0x800000}), "-8388608");
  EXPECT_EQ(Print("%d", {{Kind::kInteger, 1}}, {1}), "1");
  EXPECT_EQ(Print("%ld", {kInt}, {0xFFFFFFFF}), "-1");
  EXPECT_EQ(PrintWide("%d", kLong, -5'000'000'000), "-5000000000");
  EXPECT_EQ(Print("%v2hhd", {{Kind::kInteger, 32, 2}}, {1000, 2000}), "1000,2000");
}

TEST(FormatterTest, KeepsTextAsItIs) {
  EXPECT_EQ(Print("", {}, {}), "");
  EXPECT_EQ(Print("%d%%%%d%ulines µ", {kInt, kInt, kFloat}, {1, 2, 0}), "1%%d2lines µ");
  const std::string lengthy(5000, 'x');
  EXPECT_EQ(Print(lengthy + "%d" + lengthy, {kInt}, {1}), lengthy + "1" + lengthy);
}

TEST(FormatterTest, SpeaksGlsl) {
  const auto print = [](const char* format, const PrintOperand& operand,
                        std::vector<uint32_t> words) {
    return Print(format, {operand}, std::move(words), PrintSite::Dialect::kGlsl);
  };
  EXPECT_EQ(print("%v3d", {Kind::kInteger, 32, 3}, {1, 2, 3}), "1, 2, 3\n");
  EXPECT_EQ(print("%ul.", kLong, {255, 1}), "1000000ff.\n");
  EXPECT_EQ(print("%v2ul", {Kind::kInteger, 64, 2}, {10, 0, 11, 0}), "a, b\n");
  EXPECT_EQ(print("%ulines", kInt, {10}), "10lines\n");
  EXPECT_EQ(print("%u\n", kInt, {10}), "10\n");
  EXPECT_EQ(print("%c", kInt, {'\n'}), "\n");
  EXPECT_EQ(print("", kInt, {10}), "\n");
}

TEST(BindCallTest, FindsStringsAndTheirLimits) {
  const Operands operands{kPointer, kPointer, kInt, kPointer, kPointer, kFloat};
  const Binding binding = BindCall("%s %.3s %.*s %p", operands);
  ASSERT_EQ(binding.uses.size(), 5);
  EXPECT_TRUE(binding.uses[0].is_string && !binding.uses[0].max_bytes);
  EXPECT_EQ(binding.uses[1].max_bytes, 3);
  EXPECT_FALSE(binding.uses[2].is_string);
  EXPECT_EQ(binding.uses[3].max_bytes_operand, 2);
  EXPECT_FALSE(binding.uses[4].is_string);
  EXPECT_THAT(binding.warnings, IsEmpty());
}

TEST(BindCallTest, AcceptsEveryValidConversionSilently) {
  ConversionGenerator generator(3);
  for (int i = 0; i < 5000; ++i) {
    const RandomConversion conversion = generator.Next();
    ASSERT_THAT(BindCall(conversion.format, {&conversion.operand, 1}).warnings, IsEmpty());
  }
}

struct BadCall {
  const char* format;
  Operands operands;
  const char* message;
};

TEST(BindCallTest, RefusesWhatCLeavesUndefined) {
  const PrintOperand float4{Kind::kFloat, 32, 4};
  const BadCall calls[] = {
      {"%d %d", {kInt}, "needs operand 2, but the call has 1"},
      {"%*d", {kInt}, "needs operand 2"},
      {"%n", {kPointer}, "writes to memory"},
      {"%d", {kFloat}, "needs an integer, but operand 1 is a 32-bit float"},
      {"%d %f", {kInt, kLong}, "needs a float, but operand 2 is a 64-bit integer"},
      {"%s", {kInt}, "needs a string"},
      {"%p", {kDouble}, "needs a pointer"},
      {"%c", {kPointer}, "needs an integer"},
      {"%.*f", {kFloat, kFloat}, "needs an integer"},
      {"%f", {float4}, "is a vector of 4 32-bit floats"},
      {"%v2hlf", {float4}, "needs a vector of 2 floats"},
      {"%v5hlf", {float4}, "vector size"},
      {"%v2s", {kPointer}, "vector size"},
      {"%ls", {kPointer}, "has a length"},
      {"%1$d", {kInt}, "by position"},
      {"100%", {}, "write %%"},
      {"%y", {kInt}, "not a conversion"},
      {"%65536d", {kInt}, "limit of 65535"},
      {"%.99999999999999999999f", {kFloat}, "limit of 65535"},
  };
  for (const BadCall& call : calls) {
    EXPECT_THAT([&] { BindCall(call.format, call.operands); },
                ThrowsMessage<Error>(AllOf(HasSubstr(call.format), HasSubstr(call.message))));
  }
}

TEST(BindCallTest, WarnsWhereTheIntentIsPlain) {
  const BadCall calls[] = {
      {"%v2d", {{Kind::kInteger, 32, 2}}, "a vector of 2 32-bit integers"},
      {"%v2lf", {{Kind::kFloat, 32, 2}}, "true value"},
      {"%d", {kLong}, "operand 1, which is a 64-bit integer"},
      {"%hhd", {kLong}, "low 8 bits"},
      {"%zu", {kInt}, "true value"},
      {"%lx", {kPointer}, "a pointer"},
      {"%Lf", {kDouble}, "true value"},
  };
  for (const BadCall& call : calls) {
    EXPECT_THAT(BindCall(call.format, call.operands).warnings,
                ElementsAre(AllOf(HasSubstr(call.format), HasSubstr(call.message))));
  }
}

TEST(BindCallTest, QuotesAFormatOnOneLine) {
  EXPECT_THAT([] { BindCall("a\n\x1b\xff%d", {}); },
              ThrowsMessage<Error>(HasSubstr(R"("a\n\x1b\xff%d")")));
}

}  // namespace
}  // namespace clprintf2vk
