#include <gmock/gmock.h>

#include <functional>

#include "clprintf2vk/error.h"
#include "translator/abi/json.h"
#include "translator/spirv/embed_reflection.h"

namespace clprintf2vk {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Reflection Sample() {
  Kernel kernel{.name = "k", .push_constant_size = 32, .argument_block_size = 16};
  kernel.argument_block_offset = 16;
  kernel.parameters = {
      {.name = "n", .type = "int", .size = 4, .fields = {{}}},
      {.kind = Parameter::Kind::kBuffer, .offset = 8, .size = 8},
      {.kind = Parameter::Kind::kLocal, .spec_id = 9},
  };
  kernel.launch_fields = {{LaunchField::Kind::kGlobalSize, 2, 8, 8}};
  kernel.launch_constants = {{LaunchConstant::Kind::kLocalSize, 1, 5}};
  kernel.required_local_size = {4, 2, 1};
  kernel.features = {"shaderFloat64"};
  kernel.checked_variables = {{"tile", 64, 2}};
  kernel.checked_accesses = {{true, 4, {"k.cl", 3}}};
  return {
      .kernels = {kernel},
      .refused = {{"r", "it is recursive"}},
      .spec_constants = {{7, "big", ScalarKind::kInteger, 64, ~uint64_t{0}, true}},
      .program_variables = {{"table", 8, 16, {0, 0xAB}, {{8, 0, -4}}}},
      .program_data_size = 24,
      .sites = {{.format = "%s\n",
                 .operands = {{.kind = PrintOperand::Kind::kKnownString,
                               .strings = {"a", std::nullopt}}},
                 .kernel = "k"},
                {}},
  };
}

spirv::Words Embedded(const Reflection& reflection) {
  spirv::Editor module;
  EmbedReflection(module, reflection);
  return module.Assemble();
}

TEST(MetadataTest, SurvivesAModuleAndAFile) {
  for (const Reflection& read :
       {ReadReflection(Embedded(Sample())).value(), FromJson(ToJson(Sample()))}) {
    EXPECT_EQ(ToJson(read), ToJson(Sample()));
    EXPECT_EQ(read.kernels.at(0).parameters.at(2).spec_id, 9);
    EXPECT_EQ(read.kernels.at(0).checked_variables.at(0).parameter, 2U);
    EXPECT_EQ(read.spec_constants.at(0).value, ~uint64_t{0});
    EXPECT_THAT(read.program_variables.at(0).initializer, ElementsAre(0, 0xAB));
    EXPECT_EQ(read.program_variables.at(0).relocations.at(0).addend, -4);
    EXPECT_THAT(read.sites.at(0).operands.at(0).strings, ElementsAre("a", std::nullopt));
    EXPECT_FALSE(read.sites.at(1).format);
  }
}

TEST(MetadataTest, KeepsAnyBytesOfAnyLength) {
  std::string long_text;
  for (int i = 0; i < 100000; ++i) long_text += "\u20AC";
  for (const std::string& text :
       {""s, "a\0\"\\\n\x7F"s, "\xFF\xC0"s, "\xED\xA0\x80"s, "\U0001F600"s, long_text}) {
    Reflection reflection = Sample();
    reflection.sites[0].format = text;
    EXPECT_EQ(ReadReflection(Embedded(reflection)).value().sites.at(0).format, text);
    EXPECT_EQ(FromJson(ToJson(reflection)).sites.at(0).format, text);
  }
}

TEST(MetadataTest, AUsersStringCannotPassForIt) {
  spirv::Editor module;
  module.String(metadata::ToCompactJson(Sample()));
  EXPECT_FALSE(ReadReflection(module.Assemble()));
}

TEST(MetadataTest, NamesDamageAndNewerVersions) {
  const char* cases[][3] = {
      {"\"version\": 2", "\"version\": 3", "newer clprintf2vk"},
      {"\"sites\"", "\"sights\"", "'sites' is missing"},
      {"\"bits\": 64", "\"bits\": -1", "'bits' has a value"},
      {"\"bits\": 64", "\"bits\": 4294967360", "'bits' has a value"},
      {"\"buffer\"", "\"puffer\"", "'kind' has a value"},
      {"00ab", "00a", "'initializer_hex' has a value"},
      {"{", "", "not a JSON object"},
  };
  for (const auto& [from, to, cause] : cases) {
    std::string text = ToJson(Sample());
    text.replace(text.find(from), std::string_view(from).size(), to);
    EXPECT_THAT([&] { FromJson(text); }, ThrowsMessage<Error>(HasSubstr(cause)));
  }
}

TEST(MetadataTest, RangeChecksWhatAHostIndexesWith) {
  const std::function<void(Reflection&)> changes[] = {
      [](Reflection& r) { r.kernels.clear(); },
      [](Reflection& r) { r.kernels[0].push_constant_size = 1 << 30; },
      [](Reflection& r) { r.kernels[0].argument_block_offset = 17; },
      [](Reflection& r) { r.kernels[0].parameters[1].offset = 0xFFFFFFFC; },
      [](Reflection& r) { r.kernels[0].parameters[0].fields[0].offset = 1; },
      [](Reflection& r) { r.kernels[0].parameters[0].fields[0].bits = 0; },
      [](Reflection& r) { r.kernels[0].launch_fields[0].dimension = 3; },
      [](Reflection& r) { r.kernels[0].launch_fields[0].offset = 25; },
      [](Reflection& r) { r.kernels[0].launch_constants[0].dimension = 3; },
      [](Reflection& r) { r.kernels[0].required_local_size = {1, 0, 1}; },
      [](Reflection& r) { r.kernels[0].checked_variables[0].parameter = 3; },
      [](Reflection& r) { r.program_data_size = ~uint64_t{0}; },
      [](Reflection& r) { r.program_variables[0].offset = ~uint64_t{0}; },
      [](Reflection& r) { r.program_variables[0].initializer.resize(17); },
      [](Reflection& r) { r.program_variables[0].relocations[0].offset = 9; },
      [](Reflection& r) { r.program_variables[0].relocations[0].target = 1; },
      [](Reflection& r) { r.sites[0].operands[0].components = 17; },
      [](Reflection& r) { r.sites[0].operands[0].strings.clear(); },
  };
  for (const auto& change : changes) {
    Reflection reflection = Sample();
    change(reflection);
    EXPECT_THAT([&] { ReadReflection(Embedded(reflection)); },
                ThrowsMessage<Error>(HasSubstr("out of range")))
        << "change " << &change - changes;
  }
}

}  // namespace
}  // namespace clprintf2vk
