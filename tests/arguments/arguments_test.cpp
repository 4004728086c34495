#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "tools/arguments/data_file.h"
#include "tools/arguments/parse_argument.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using enum Number::Problem;

NumberType Type(std::string_view name) {
  return name == "int" ? NumberType::Of(ScalarKind::kInteger, 32) : NumberType::Named(name).value();
}

template <typename T>
std::vector<T> Values(const Array& array) {
  std::vector<T> values(array.bytes.size() / sizeof(T));
  std::memcpy(values.data(), array.bytes.data(), array.bytes.size());
  return values;
}

TEST(NumberTest, ReadsEverySpelling) {
  const struct {
    const char* type;
    const char* text;
    uint64_t bits;
  } cases[] = {
      {"int", "-3", 0xFFFFFFFD},
      {"int", "4294967293", 0xFFFFFFFD},
      {"int", "0x10", 16},
      {"int", "-0X10", 0xFFFFFFF0},
      {"int", "+010", 10},
      {"int", "1E3", 1000},
      {"int", "2.50e+01", 25},
      {"int", "-0.0", 0},
      {"int", "\u22127", 0xFFFFFFF9},
      {"i8", "-128", 0x80},
      {"i8", "0xff", 0xFF},
      {"u8", "TRUE", 1},
      {"u64", "18446744073709551615", ~uint64_t{0}},
      {"i64", "-9223372036854775808", uint64_t{1} << 63},
      {"i64", "9.007199254740993e15", 9007199254740993},
      {"f32", "2.5", 0x40200000},
      {"f32", "2.5f", 0x40200000},
      {"f32", "0x1p-3", 0x3E000000},
      {"f32", "-inf", 0xFF800000},
      {"f32", "Infinity", 0x7F800000},
      {"f32", "NaN", 0x7FC00000},
      {"f32", "-0", 0x80000000},
      {"f32", "1e-45", 1},
      {"f32", "0x1p-149", 1},
      {"f32", "0x10", 0x41800000},
      {"f32", "3.4028235e38", 0x7F7FFFFF},
      // Just above a tie, which rounding through a double would miss.
      {"f32", "16777217.0000000001", 0x4B800001},
      {"f64", "5e-324", 1},
      {"f64", ".1", 0x3FB999999999999A},
      {"f16", "65519", 0x7BFF},
      {"f16", "6e-8", 1},
      {"f16", "2049", 0x6800},
      {"f16", "2051", 0x6802},
      {"f16", "-1.5", 0xBE00},
      {"f16", "0.00006103", 0x0400},
  };
  for (const auto& [type, text, bits] : cases) {
    EXPECT_EQ(RequireNumber(text, Type(type)), bits) << type << " " << text;
  }
}

TEST(NumberTest, NeverWrapsOrCuts) {
  const struct {
    const char* type;
    const char* text;
    Number::Problem problem;
  } cases[] = {
      {"int", "4294967296", kOutOfRange}, {"int", "-2147483649", kOutOfRange},
      {"int", "2.5", kNotWhole},          {"int", "nan", kNotWhole},
      {"int", "inf", kOutOfRange},        {"int", "1.0000000000000000000001", kNotWhole},
      {"i8", "128", kOutOfRange},         {"u8", "-1", kOutOfRange},
      {"u8", "0x100", kOutOfRange},       {"u64", "18446744073709551616", kOutOfRange},
      {"u64", "1e20", kOutOfRange},       {"f16", "65520", kOutOfRange},
      {"f32", "1e39", kOutOfRange},       {"f32", "1e-50", kOutOfRange},
      {"f64", "1e999", kOutOfRange},      {"f32", "", kNotANumber},
      {"f32", "--1", kNotANumber},        {"f32", "1.5x", kNotANumber},
      {"int", "0x", kNotANumber},         {"int", "1 2", kNotANumber},
      {"int", "f", kNotANumber},
  };
  for (const auto& [type, text, problem] : cases) {
    EXPECT_EQ(ParseNumber(text, Type(type)).problem, problem) << type << " " << text;
  }
}

TEST(NumberTest, AgreesWithTheCLibraryOnRandomFloats) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    const double value = std::ldexp(static_cast<double>(random() >> 11 | uint64_t{1} << 52),
                                    static_cast<int>(random() % 274) - 200);
    char text[64];
    std::snprintf(text, sizeof text, i % 2 == 0 ? "%.*e" : "%.*a", i % 19, value);
    ASSERT_EQ(RequireNumber(text, Type("f32")), std::bit_cast<uint32_t>(std::strtof(text, nullptr)))
        << text;
  }
}

TEST(NumberTest, EveryHalfPrintsAndReadsBack) {
  for (uint64_t bits = 0; bits <= 0xFFFF; ++bits) {
    if ((bits & 0x7FFF) > 0x7C00) continue;
    std::string text;
    AppendNumber(text, bits, Type("f16"));
    ASSERT_EQ(RequireNumber(text, Type("f16")), bits) << text;
  }
}

class DataFileTest : public testing::Test {
 protected:
  Array Read(const std::string& path, const std::string& bytes, std::string_view type = "") {
    return ParseDataFile(path, bytes, NumberType::Named(type),
                         [&](std::string_view warning) { warnings.emplace_back(warning); });
  }

  void ExpectRefused(const std::string& path, const std::string& bytes, std::string_view type,
                     const std::string& cause) {
    EXPECT_THAT([&] { Read(path, bytes, type); }, ThrowsMessage<Error>(HasSubstr(cause))) << bytes;
  }

  static std::string Npy(const std::string& type, bool fortran, const std::string& shape,
                         const std::string& data) {
    const std::string header = "{'descr': '" + type +
                               "', 'fortran_order': " + (fortran ? "True" : "False") +
                               ", 'shape': " + shape + ", }\n";
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
  }

  std::vector<std::string> warnings;
};

TEST_F(DataFileTest, ReadsTextAsPeopleSaveIt) {
  for (const char* text : {
           "1.5,2\n-3,1000\n",
           "1.5\n2\n-3\n1000",
           "\uFEFF1.5,2\r\n-3,1E3\r\n",
           "1.5,2\r-3,1000\r",
           "\n\n1.5, 2\n,\n  \n-3 , 1000\n\n",
           "1.5;2\n-3;1000\n",
           "1.5\t2\n-3\t1000\n",
           "  1.5    2\n -3  1000\n",
           "1.5\t\t2\n-3\t1000\n",
           "x,y\n1.5,2\n-3,1000\n",
           "Results for 2024,\n\n\"x, in m\",y2\n1.5,2\n-3,1000\n",
           "sep=;\nx;y\n1.5;2\n-3;1000\n",
           "\"1.5\",\"2\"\n\"-3\",\"1000\"\n",
           "# 2 rows\n1.5 2 # first, of 2\n-3 1000\n",
           "1.5,2,\n-3,1000,\n",
           ",1.5,2\n,-3,1000\n",
           "1.5,2,-3\n1000\n",
           "1.5, 2;-3\t1000\n",
           "[[1.5, 2],\n [-3, 1000]]\n",
           "x  y\n---  ---\n1.5  2\n-3  1000\n\x1A",
           "1.5\u00A0,+2\n\u22123,1.0e+03\n",
           "1.5,2\n\uFEFF-3,1000\n",
           "Gr\366\337e\n1.5\n2\n-3\n1000\n",
       }) {
    EXPECT_THAT(Values<float>(Read("a.CSV", text, "f32")), ElementsAre(1.5, 2, -3, 1000)) << text;
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(DataFileTest, LongFilesAgreeWithTheCLibrary) {
  std::mt19937_64 random(2);
  // This one goes wrong if it is rounded to a double first.
  std::vector<std::string> cells(12, "7.038531e-26");
  cells.insert(cells.end(), {"8388608.5", "8388609.5", "-0.0"});
  while (cells.size() < 30000) {
    const double value = static_cast<double>(static_cast<int64_t>(random())) *
                         std::pow(10, -static_cast<int>(random() % 40));
    char text[64];
    std::snprintf(text, sizeof text, "%.*g", static_cast<int>(random() % 20 + 1), value);
    cells.emplace_back(text);
  }
  std::string text;
  std::vector<float> floats;
  std::vector<double> doubles;
  for (const std::string& cell : cells) {
    floats.push_back(std::strtof(cell.c_str(), nullptr));
    doubles.push_back(std::strtod(cell.c_str(), nullptr));
    text += cell + (floats.size() % 3 != 0 ? ", " : floats.size() % 300 != 0 ? "\r\n" : "\n\n");
  }
  EXPECT_EQ(Values<float>(Read("a.csv", text, "f32")), floats);
  EXPECT_EQ(Values<double>(Read("a.csv", text, "f64")), doubles);
  ExpectRefused("a.csv", text + "1,2e,3\n", "f32", "a.csv:10101: '2e' is not a number");
  ExpectRefused("a.csv", "1\n2\n3\n4\n5\n256\n6\n", "u8", "a.csv:6: '256' does not fit");
  ExpectRefused("a.csv", "1\n2\n3\n4\n5\n6,5\n6\n", "f32", "a.csv:6: '6,5' is ambiguous");
}

TEST_F(DataFileTest, ReadsUtf16) {
  EXPECT_THAT(Read("a.txt",
                   "\xFF\xFE"
                   "7\0\t\0"
                   "8\0"s,
                   "u8")
                  .bytes,
              "\7\10");
  EXPECT_THAT(Read("a.txt",
                   "\xFE\xFF\0"
                   "7\0\t\0"
                   "8"s,
                   "u8")
                  .bytes,
              "\7\10");
}

TEST_F(DataFileTest, NamesTheLineOfAnAmbiguousNumber) {
  for (const char* text : {
           "1;2\n1,5;2,5\n",
           "1\t2\n1,5\t2,5\n",
           "1 2\n1,5 2,5\n",
           "1,2\n\"1,5\",2\n",
           "1;2\n1.234,5;6\n",
           "1;2\n1 234;6\n",
           "weight\n1,5\n2,25\n",
           "7\n1,5\n2,25\n",
           "\n1,05\n",
           "1;2\n3,5\n",
           "1.5\n\"1,234.5\"\n",
       }) {
    ExpectRefused("a.csv", text, "f32", "a.csv:2: ");
    ExpectRefused("a.csv", text, "f32", "is ambiguous");
  }
}

TEST_F(DataFileTest, SaysWhenItChoseAReading) {
  EXPECT_THAT(Values<float>(Read("a.csv", "1,5\n2,5\n", "f32")), ElementsAre(1, 5, 2, 5));
  EXPECT_THAT(Values<float>(Read("b.txt", "Run 3\n1 2 4\n", "f32")), ElementsAre(1, 2, 4));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.csv:1: '1,5' was read as two values"),
                                    HasSubstr("b.txt:1: 'Run 3' was taken as a title")));
}

TEST_F(DataFileTest, AMissingValueIsAnErrorWhereverItStands) {
  const std::pair<std::string, int> layouts[] = {{"@\n2\n3\n", 1},
                                                 {"v\n@\n3\n", 2},
                                                 {"v\n1\n@\n3\n", 3},
                                                 {"1\n2\n3\n4\n@", 5},
                                                 {"@,2\n3,4\n", 1},
                                                 {"1,@\n", 1},
                                                 {"1;2\n@;4\n", 2},
                                                 {"1\t2\n3\t@\r\n", 2},
                                                 {"1 2 3\n4 @ 6\n", 2},
                                                 {"1 2\n@ 4\n", 2},
                                                 {"1\n@ # a gap\n", 2},
                                                 {"1,2\n@,@\n5,6\n", 2},
                                                 {"\"1\",\"2\"\n@,\"4\"\n", 2}};
  for (const char* value :
       {"#N/A", "#NV", "#DIV/0!", "#WERT!", "#NAME?", "#¡VALOR!", "#N/D", "#I/T", "#Н/Д", "#ЗНАЧ!",
        "#YOK", "#HIÁNYZIK", "\"#NV\"", "Err:502", "Fehler:508", "1.#INF", "<NA>", "\"\"", "''"}) {
    for (auto [text, line] : layouts) {
      for (size_t at = 0; (at = text.find('@')) != std::string::npos;) text.replace(at, 1, value);
      ExpectRefused("a.csv", text, "f32", "a.csv:" + std::to_string(line) + ": ");
    }
  }
  ExpectRefused("a.csv", "1\n#UNBEKANNT\n", "f32", "put a space after the #");
  ExpectRefused("a.csv", "1\n#Error\n3\n", "f32", "a.csv:2: ");
  ExpectRefused("a.csv", "1,2\n#####,4\n", "f32", "a.csv:2: ");
}

TEST_F(DataFileTest, CommentsAndBlankHeadingsAreNotMissingValues) {
  for (const char* text :
       {"#DATA\n1\n2\n", "#X,Y\n1,2\n", "#2020,2021\n1,2\n", "1\n#NOTE the next one\n2\n",
        "1\n#note\n########\n# NV\n2 #two\n", "\"\",\"x\"\n1,2\n", "\"title\"\n\"\"\n\"x\"\n1\n2\n",
        "\"# of items\",x\n1,2\n", "1\n\"# a, b\"\n2\n"}) {
    EXPECT_THAT(Values<float>(Read("a.csv", text, "f32")), ElementsAre(1, 2)) << text;
  }
}

TEST_F(DataFileTest, NoticesPointsThatMayPartThousands) {
  EXPECT_THAT(Values<int32_t>(Read("a.csv", "7;2.000\n8;3.000\n", "i32")), ElementsAre(7, 2, 8, 3));
  EXPECT_THAT(Values<float>(Read("a.csv", "7\n2.125\n", "f32")), ElementsAre(7, 2.125));
  EXPECT_THAT(warnings, IsEmpty());
  ExpectRefused("a.csv", "7\n2.000\n", "i32", "a.csv:2: '2.000' is ambiguous");
  EXPECT_THAT(Values<float>(Read("a.csv", "7\n2.500\n", "f32")), ElementsAre(7, 2.5));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("a.csv:2: the point in '2.500'")));
}

TEST_F(DataFileTest, NeverDropsAValue) {
  ExpectRefused("a.csv", "1,,3\n", "f32", "a.csv:1: a cell is empty");
  ExpectRefused("a.csv", "1,2,3\n4,5,\n", "f32", "a.csv:2: a cell is empty");
  ExpectRefused("a.csv", ",0,1\n0,0.5,0.6\n", "f32", "a.csv:1: a cell is empty");
  ExpectRefused("a.tsv", "1\t2\t3\n4\t\t6\n", "f32", "a.tsv:2: a cell is empty");
  ExpectRefused("a.csv", "1,abc,3\n4,5,6\n", "f32", "a.csv:1: 'abc' is not a number");
  ExpectRefused("a.csv", "a,1\nb,2\n", "f32", "a.csv:1: 'a' is not a number");
  ExpectRefused("a.csv", "NA\n2\n", "f32", "a.csv:1: 'NA' is not a number");
  ExpectRefused("a.csv", "\uFF11\n2\n", "f32", "a.csv:1: ");
  ExpectRefused("a.csv", "1O\n2\n", "f32", "a.csv:1: '1O' is not a number");
  ExpectRefused("a.csv", "1\n#DIV/0!\n", "f32", "a.csv:2: '#DIV/0!' is not a number");
  ExpectRefused("a.csv", "1\r\n\r\n256\r\n", "u8", "a.csv:3: '256' does not fit u8 (0 to 255)");
  ExpectRefused("a.csv", "x,y\n", "f32", "no row of numbers");
  ExpectRefused("a.csv", "1\n", "", "needs an element type");
  ExpectRefused("a.bin", "12345", "f32", "5 bytes");
  ExpectRefused("a.bin", "", "f32", "holds no values");
}

TEST_F(DataFileTest, ReadsNpyInEitherByteOrderAndMemoryOrder) {
  EXPECT_THAT(Values<int16_t>(Read("a.npy", Npy("<i2", false, "(2,)", "\1\2\xFF\xFF"))),
              ElementsAre(0x0201, -1));
  EXPECT_THAT(Values<float>(Read("a.npy", Npy(">f4", false, "()", "\x40\x20\0\0"s))),
              ElementsAre(2.5));
  EXPECT_EQ(Read("a.npy", Npy("|u1", true, "(2, 3)", "adbecf")).bytes, "abcdef");
  EXPECT_EQ(Read("a.npy", Npy("|u1", true, "(2, 1, 3, 2)", "agciekbhdjfl")).bytes, "abcdefghijkl");
  EXPECT_EQ(Read("a.npy", Npy(">c8", false, "(1,)", "abcdefgh")).bytes, "dcbahgfe");
}

TEST_F(DataFileTest, ConvertsNpyOnlyWhereValuesFit) {
  const std::string file = Npy("<i2", false, "(2,)", "\7\0\xFE\xFF"s);
  EXPECT_THAT(Values<float>(Read("a.npy", file, "f32")), ElementsAre(7, -2));
  ExpectRefused("a.npy", file, "u32", "element 1: '-2' does not fit u32");
  const std::string doubles = Npy(">f8", false, "(2,)", "\x40\4\0\0\0\0\0\0\x50\0\0\0\0\0\0\0"s);
  ExpectRefused("a.npy", doubles, "f32", "element 1: ");
  EXPECT_THAT(Values<float>(Read("a.npy", Npy(">f8", false, "(1,)", "\x40\4\0\0\0\0\0\0"s), "f32")),
              ElementsAre(2.5));
}

TEST_F(DataFileTest, RefusesBrokenNpy) {
  ExpectRefused("a.npy", "1,2,3", "", "not a NumPy file");
  ExpectRefused("a.npy", Npy("<f4", false, "(3,)", "abcd"), "", "needs 12 bytes");
  ExpectRefused("a.npy", Npy("|O", false, "(1,)", "abcd"), "", "'|O' is not supported");
  ExpectRefused("a.npy", Npy("<f4", false, "(4611686018427387905,)", "abcd"), "", "damaged");
  const std::string whole = Npy("<f4", false, "(1,)", "abcd");
  for (size_t size = 0; size < whole.size(); ++size) {
    ExpectRefused("a.npy", whole.substr(0, size), "", "a.npy: ");
  }
}

TEST_F(DataFileTest, WritesEachFormat) {
  const Array array{Type("i8"), "\1\2\3\xFF", {2, 2}};
  EXPECT_EQ(FormatDataFile("a.csv", array), "1,2\n3,-1\n");
  EXPECT_EQ(FormatDataFile("a.tsv", array), "1\t2\n3\t-1\n");
  EXPECT_EQ(FormatDataFile("a.txt", {Type("u8"), "\1\xFF"}), "1\n255\n");
  EXPECT_EQ(FormatDataFile("a.dat", array), array.bytes);
  const std::string header = "{'descr': '|i1', 'fortran_order': False, 'shape': (2,2,), }";
  EXPECT_EQ(
      FormatDataFile("a.npy", array),
      "\x93NUMPY\1\0\x76\0"s + header + std::string(117 - header.size(), ' ') + "\n\1\2\3\xFF");
}

const Parameter kBuffer{.kind = Parameter::Kind::kBuffer};
const Parameter kLocal{.kind = Parameter::Kind::kLocal};
const Parameter kInt{.size = 4, .fields = {{ScalarKind::kInteger, 32, 0}}};
const Parameter kStruct{
    .size = 16,
    .fields = {
        {ScalarKind::kInteger, 8, 0}, {ScalarKind::kFloat, 32, 4}, {ScalarKind::kPointer, 64, 8}}};

ParsedArgument Parse(std::string_view text, const Parameter& parameter) {
  return ParseArgument(text, parameter, {[](const std::string&) { return "1\n2\n"s; }, {}});
}

TEST(ArgumentTest, MakesBuffers) {
  const auto values = [](std::string_view text) {
    return Values<int16_t>(Parse(text, kBuffer).buffers.front());
  };
  EXPECT_THAT(values("i16[]=1, -2,3"), ElementsAre(1, -2, 3));
  EXPECT_THAT(values("i16[3]"), ElementsAre(0, 0, 0));
  EXPECT_THAT(values("i16[5]=1,2"), ElementsAre(1, 2, 1, 2, 1));
  EXPECT_THAT(values("i16[4]=@a[1].csv"), ElementsAre(1, 2, 1, 2));
  EXPECT_THAT(values("@a.bin"), ElementsAre(0x0A31, 0x0A32));
  EXPECT_TRUE(std::holds_alternative<NullArgument>(Parse("null", kBuffer).argument));
  EXPECT_EQ(std::get<LocalArgument>(Parse("local:256", kLocal).argument).size, 256);
}

TEST(ArgumentTest, LaysOutAStructWithAPointer) {
  ParsedArgument parsed = Parse("{{-1, 2.5}, (u8[]=7,8)}", kStruct);
  const auto& value = std::get<ValueArgument>(parsed.argument);
  ASSERT_EQ(value.bytes.size(), 16);
  EXPECT_EQ(std::memcmp(value.bytes.data(), "\xFF\0\0\0\0\0\x20\x40\0\0\0\0\0\0\0", 16), 0);
  ASSERT_EQ(value.pointers.size(), 1);
  EXPECT_EQ(value.pointers[0].offset, 8);
  EXPECT_THAT(value.pointers[0].buffer.data, ElementsAre(std::byte{7}, std::byte{8}));
  EXPECT_FALSE(value.pointers[0].buffer.read_back);
  parsed.ReadBack(parsed.buffers.front());
  EXPECT_TRUE(value.pointers[0].buffer.read_back);
  EXPECT_THAT(Parse("{1,2,null}", kStruct).buffers, IsEmpty());
}

TEST(ArgumentTest, ExplainsAWrongForm) {
  const struct {
    const char* text;
    const Parameter& parameter;
    const char* cause;
  } cases[] = {
      {"7", kBuffer, "takes a buffer"},
      {"f32[4]", kInt, "takes a scalar"},
      {"1,2", kInt, "takes a scalar"},
      {"", kInt, "takes a scalar"},
      {"256", kLocal, "local:"},
      {"local:0", kLocal, "at least one byte"},
      {"float[4]", kBuffer, "not an element type"},
      {"f32[]", kBuffer, "needs a size or values"},
      {"f32[0]", kBuffer, "cannot be empty"},
      {"f32[2]=1,2,3", kBuffer, "3 values do not fit in 2"},
      {"f32[]=1,,2", kBuffer, "not a number"},
      {"f32[4", kBuffer, "do not match"},
      {"f64[1e12]", kBuffer, "beyond the limit"},
      {"{1,2}", kStruct, "takes 3 scalars"},
      {"{1,2,3}", kStruct, "in parentheses"},
      {"{1,2,(u8[1]}", kStruct, "do not match"},
      {"{256,2,null}", kStruct, "-128 to 255"},
  };
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { Parse(wrong.text, wrong.parameter); },
                ThrowsMessage<UsageError>(HasSubstr(wrong.cause)))
        << wrong.text;
  }
}

TEST(ArgumentTest, AcceptsItsOwnExamples) {
  for (const Parameter& parameter : {kBuffer, kLocal, kInt, kStruct, Parameter{}}) {
    EXPECT_NO_THROW(Parse(ExampleArgument(parameter), parameter)) << ExampleArgument(parameter);
  }
}

}  // namespace
}  // namespace clprintf2vk
