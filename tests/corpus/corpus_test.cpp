// Runs real modules from every producer through both programs. Each folder's cases.json gives the
// launch, the command that built the module and the runtime that gave the expected text.

#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runner/compile/source.h"
#include "tests/cli/sandbox.h"
#include "translator/validation/validate.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

struct Case {
  std::string name;
  fs::path module;
  fs::path expected;
  bool ordered = true;
  std::vector<std::string> options;
};

void PrintTo(const Case& test, std::ostream* stream) { *stream << test.name; }

fs::path Modules() { return SourceFolder() / "tests/corpus/modules"; }

Case ReadCase(const fs::path& folder, const nlohmann::json& entry) {
  Case test{folder.filename().string() + "_" + entry.value("name", ""),
            folder / entry.value("module", ""), folder / entry.value("expected", ""),
            entry.value("ordered", true)};
  std::ranges::replace(test.name, '-', '_');
  if (entry.contains("entry")) test.options.push_back("--entry=" + entry.value("entry", ""));
  for (const std::string key : {"global", "local", "offset"}) {
    std::string option = "--" + key;
    for (const uint64_t size : entry.value(key, std::vector<uint64_t>())) {
      option += (option.ends_with(key) ? "=" : ",") + std::to_string(size);
    }
    if (!option.ends_with(key)) test.options.push_back(option);
  }
  for (const std::string& value : entry.value("args", std::vector<std::string>())) {
    test.options.push_back("--arg=" + value);
  }
  return test;
}

std::vector<Case> ReadCases() {
  std::vector<Case> cases;
  for (const fs::directory_entry& listed : fs::directory_iterator(Modules())) {
    const fs::path& folder = listed.path();
    for (const auto& entry : nlohmann::json::parse(Slurp(folder / "cases.json"))) {
      cases.push_back(ReadCase(folder, entry));
    }
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

std::vector<std::string> Lines(std::string_view text, bool ordered) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  if (!ordered) std::ranges::sort(lines);
  return lines;
}

class CorpusTest : public testing::TestWithParam<Case> {
 protected:
  void ExpectText(const std::string& module, const std::string& transport) {
    std::vector<std::string> words = GetParam().options;
    words.insert(words.end(), {module, "--transport=" + transport});
    const Subprocess::Result run = sandbox.Run("vk-run \"$@\"", words);
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_EQ(Lines(run.output, GetParam().ordered),
              Lines(Slurp(GetParam().expected), GetParam().ordered));
  }

  Sandbox sandbox;
};

TEST_P(CorpusTest, TranslatesAndPrintsThroughTheLayer) {
  const Subprocess::Result translate =
      sandbox.Run("clprintf2vk \"$1\" -o out.spv", {GetParam().module});
  ASSERT_EQ(translate.status, 0) << translate.errors;
  const std::vector<uint32_t> module = LoadModule(sandbox / "out.spv").words;
  EXPECT_EQ(validation::FindViolationInWhole(module), std::nullopt);
  EXPECT_TRUE(validation::IsValidInPieces(module, 200));
  const std::string listing = Disassemble(module);
  EXPECT_THAT(listing, HasSubstr("OpExtInstImport \"NonSemantic.DebugPrintf\""));
  EXPECT_THAT(listing, Not(HasSubstr("OpExtInstImport \"OpenCL.std\"")));
  ExpectText("out.spv", "layer");
}

TEST_P(CorpusTest, PrintsDirectly) { ExpectText(GetParam().module, "direct"); }

INSTANTIATE_TEST_SUITE_P(, CorpusTest, testing::ValuesIn(ReadCases()),
                         [](const auto& test) { return test.param.name; });

TEST(MalformedCompilerOutputTest, IsRefused) {
  const Sandbox sandbox;
  const auto run = sandbox.Run("clprintf2vk \"$1\" -o out.spv", {Modules() / "zig/tuple_bug.spv"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.errors, HasSubstr("OpCompositeExtract"));
  EXPECT_FALSE(fs::exists(sandbox / "out.spv"));
}

}  // namespace
}  // namespace clprintf2vk
