// Generated values, the choice between text and raw bytes, records and comparison.

#include <gmock/gmock.h>

#include <string>

#include "tools/arguments/buffer_argument.h"
#include "tools/arguments/comparison.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/npy_type.h"
#include "tools/arguments/text_table.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// struct { char a; float b; }
const StructLayout kPair{
    8, {{"a", "", 0, {{ScalarKind::kInteger, 8, 0}}}, {"b", "", 4, {{ScalarKind::kFloat, 32, 4}}}}};

Array Buffer(std::string_view text, const std::string& file = "", std::string* warnings = nullptr) {
  return ParseBuffer(text, kPair,
                     {[&](const std::string&) { return file; },
                      [&](std::string_view warning) {
                        ASSERT_NE(warnings, nullptr) << warning;
                        *warnings += warning;
                      }});
}

std::string Text(std::string_view text, const std::string& file = "") {
  return FormatTextTable(Buffer(text, file), ' ');
}

void ExpectRefused(std::string_view text, const std::string& file, const char* cause) {
  EXPECT_THAT([&] { Buffer(text, file); }, ThrowsMessage<Error>(HasSubstr(cause))) << text;
}

TEST(GeneratedValuesTest, CountUpAndNeverWrap) {
  EXPECT_EQ(Text("f16[2,2]=iota"), "0 1\n2 3\n");
  EXPECT_EQ(Text("struct[2]=iota"), "a b\n0 0\n1 1\n");
  EXPECT_EQ(Buffer("u8[256]=iota")[255], 255);
  ExpectRefused("u8[257]=iota", "", "'256' does not fit u8");
  ExpectRefused("f32[]=iota", "", "needs a size");
}

TEST(GeneratedValuesTest, StayWithinTheirBounds) {
  EXPECT_EQ(Text("i8[2]=random:-128,-127"), "-128\n-128\n");
  // Half of these round up to the bound.
  EXPECT_EQ(Buffer("f16[99]=random:-2050,-2048").bytes, Buffer("f16[99]=-2050").bytes);
  EXPECT_EQ(Buffer("f16[99]=random:-6e-8,0").bytes, Buffer("f16[99]=-6e-8").bytes);
  ExpectRefused("u8[1]=random:0,257", "", "'256' does not fit u8");
  ExpectRefused("i32[1]=random:5,5", "", "LOW below HIGH");
  ExpectRefused("f32[1]=random:0,inf", "", "finite");
  ExpectRefused("f32[1]=random:5", "", "random:LOW,HIGH");
}

TEST(GeneratedValuesTest, AreScaledByBoundsThatAreNotRounded) {
  // NumPy's RandomState(0).uniform(0.1, 0.7, 6).astype('f4').
  EXPECT_EQ(Buffer("f32[6]=random:0.1,0.7").bytes,
            Buffer("f32[]=0.4292881,0.5291136,0.46165803,0.42692992,0.35419288,0.48753646").bytes);
  ExpectRefused("f16[1]=random:1,1.0001", "", "LOW below HIGH");
}

TEST(FileContentTest, AFileThatIsRepeatedInPartDrawsAWarning) {
  std::string warnings;
  EXPECT_EQ(Text("u8[4]=@a.txt", "1 2"), "1\n2\n1\n2\n");
  EXPECT_EQ(Buffer("u8[4]=@a.txt", "1 2 3", &warnings).bytes, "\1\2\3\1");
  EXPECT_THAT(warnings, HasSubstr("a.txt has 3 values, which were repeated to fill 4"));
}

TEST(FileContentTest, RowNumbersAreNotValues) {
  for (const char* file : {",x,y\n0,1.5,2\n1,3,4\n", "\"\",\"x\"\n\"1\",7\n\"2\",8\n"})
    ExpectRefused("f32[]=@a.csv", file, "a.csv:1: the first column has no heading");
  EXPECT_EQ(Text("f32[]=@a.csv", ",x\n,1\n,2\n"), "1\n2\n");
  EXPECT_EQ(Text("f32[]=@a.csv", ",x\n0.5,1\n1.5,2\n"), "0.5\n1\n1.5\n2\n");
}

TEST(FileContentTest, TextIsNeverRawNumbers) {
  for (const std::string& text :
       {"1.5 2.5\n"s, "1.5,2.5"s, "[1.5, 2.5]"s, "gr\xF6\xDF\n1.5\n2.5\n"s,
        "\xEF\xBB\xBF"
        "1.5;2.5"s,
        "\xFF\xFE"
        "1\0.\0005\0 \0002\0.\0005\0"s}) {
    EXPECT_EQ(Text("f32[]=@-", text), "1.5\n2.5\n") << text;
    EXPECT_EQ(Text("f32[]=@a.dat", text), "1.5\n2.5\n") << text;
    ExpectRefused("f32[]=@a.bin", text, "holds text");
  }
  EXPECT_EQ(Text("i32[]=@-", "\u22127\n\u22128\n"), "-7\n-8\n");
  EXPECT_EQ(Text("i32[]=@-", "1234"), "1234\n");
  ExpectRefused("f32[]=@-", "one two\n", "standard input holds no row of numbers");
  ExpectRefused("f32[]=@a.json", "[1,2,30]", ".json files are not read");
  ExpectRefused("f32[]=@-", "PK\3\4", "archive");
}

TEST(FileContentTest, RawNumbersThatHappenToBePrintableStayRaw) {
  EXPECT_EQ(Text("f32[]=@-", "fff?333?"), "0.9\n0.7\n");
  EXPECT_EQ(Text("f32[]=@-", "\x0A\xD7\x23\x3C"), "0.01\n");
  EXPECT_EQ(Text("i16[]=@-", "\xFF\xFE\1\0"s), "-257\n1\n");
  EXPECT_EQ(Buffer("u32[]=@message.bin", "Hi there").bytes, "Hi there");
  EXPECT_EQ(Buffer("u8[]=@-", "Hi there\n").bytes, "Hi there\n");
  std::string warnings;
  EXPECT_EQ(Buffer("u8[]=@-", "1 2\n", &warnings).bytes, "1 2\n");
  EXPECT_THAT(warnings, HasSubstr("taken as bytes"));
}

TEST(RecordTest, TextFillsWholeRecords) {
  EXPECT_EQ(Buffer("struct[]=@a.csv", "a;b\n-1;2.5\n").bytes, "\xFF\0\0\0\0\0\x20\x40"s);
  EXPECT_EQ(Text("struct[]=@a.txt", "1\n2.5\n"), "a b\n1 2.5\n");
  ExpectRefused("struct[]=@a.csv", "row,a,b\n0,1,2\n1,3,4\n", "a.csv:2: each row must hold");
  ExpectRefused("struct[]=@a.csv", "b\n1\n2\n3.5\n4\n", "a.csv:2: each row must hold");
  EXPECT_EQ(Text("struct[]=@a.csv", "b,a\n1,2\n"), "a b\n2 1\n");
  ExpectRefused("struct[]=@a.txt", "1 2 3\n", "ends after 1 of");
  ExpectRefused("struct[]=@a.txt", "1.5 2\n", "not a whole number");
  ExpectRefused("struct[]=1,2,3", "", "the struct has 2 scalars");
}

TEST(RecordTest, ANameStaysOneCellOfText) {
  std::string_view text = R"([('=1+1', 'u1'), ('a, "b"', 'u1'), ('7', 'u1'), ('nan', 'u1')])";
  const Array array{.bytes = "\1\2\3\4", .record = TakeNpyType(text).record};
  const std::string csv = FormatDataFile("a.csv", array);
  EXPECT_EQ(csv, "_=1+1,a___b_,_7,_nan\n1,2,3,4\n");
  EXPECT_EQ(ParseDataFileAs("a.csv", csv, array, {}).bytes, array.bytes);
}

TEST(RecordTest, AHeaderIsRefusedIfItIsBrokenOrHuge) {
  const std::string whole = "[(('title', 'a'), [('b', '>c8', (2, 3))]), ('', '|V4')]";
  std::string_view text = whole;
  EXPECT_EQ(TakeNpyType(text).record.columns.back().name, "a.b[1][2].imag");
  std::vector<std::string> wrong{"[]", "[('a', 'f4', (65536, 65536))]", "[('a', '<U3')]",
                                 "[('', 'V4000000000'), ('a', 'u1')]"};
  for (size_t size = 0; size < whole.size(); ++size) wrong.push_back(whole.substr(0, size));
  wrong.emplace_back();
  for (int depth = 0; depth < 10000; ++depth) wrong.back() += "[('a', ";
  for (std::string_view header : wrong) EXPECT_THROW(TakeNpyType(header), Error);
}

std::optional<std::string> Differences(std::string_view actual, const std::string& expected,
                                       std::string_view tolerance = "0") {
  const Array buffer = Buffer(actual);
  return DescribeDifferences(buffer, ParseExpected("a.txt", expected, buffer, {}),
                             ParseTolerance(tolerance));
}

TEST(ComparisonTest, ComparesValuesInTheBuffersType) {
  EXPECT_FALSE(Differences("f32[]=0.1,-0,-nan,inf,0", "0.10000000000000001 0 nan inf 1e-200"));
  EXPECT_TRUE(Differences("i64[]=9007199254740993", "9007199254740992"));
  EXPECT_TRUE(Differences("i8[]=-128", "127", "254"));
  EXPECT_FALSE(Differences("i8[]=-1", "1", "2"));
  EXPECT_THAT(Differences("struct[2]=1,2", "1 2\n1 3\n").value(),
              HasSubstr("[1].b is 2, expected 3"));
  EXPECT_THAT(Differences("u8[10]", "1 1 1 1 1 1 1 1 1 1").value(),
              HasSubstr("[7] is 0, expected 1\n  and 2 more"));
  EXPECT_THAT([] { Differences("u8[3]", "0 0"); },
              ThrowsMessage<Error>(HasSubstr("has 2 values, and the buffer has 3")));
}

TEST(ComparisonTest, NoToleranceExcusesNanOrInfinity) {
  EXPECT_TRUE(Differences("f32[]=nan", "1", "1e300,rel:1e300"));
  EXPECT_TRUE(Differences("f32[]=1", "inf", "rel:1"));
  EXPECT_FALSE(Differences("f32[]=111", "100", "1,rel:0.1"));
  EXPECT_TRUE(Differences("f32[]=112", "100", "1,rel:0.1"));
  for (const char* text : {"", "-1", "nan", "1,2", "0,001", "rel:", "5%"})
    EXPECT_THROW(ParseTolerance(text), UsageError) << text;
}

TEST(ComparisonTest, RefusesATransposedArray) {
  const std::string file = FormatDataFile("a.npy", Buffer("f32[2,3]"));
  EXPECT_THAT([&] { ParseExpected("a.npy", file, Buffer("f32[3,2]"), {}); },
              ThrowsMessage<Error>(HasSubstr("has the shape [2,3]")));
  EXPECT_NO_THROW(ParseExpected("a.npy", file, Buffer("f32[6]"), {}));
}

}  // namespace
}  // namespace clprintf2vk
