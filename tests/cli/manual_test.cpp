// Runs the `console` blocks of the README and the manual. A line that starts with "$ " is a
// command, and the lines up to the next are its output, where "..." stands for any text.

#include <gmock/gmock.h>

#include <sstream>

#include "tests/cli/sandbox.h"

namespace clprintf2vk {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string command;
  std::string output;
};

std::vector<Example> ReadExamples(const fs::path& page) {
  std::vector<Example> examples;
  std::istringstream text(Slurp(page));
  bool inside = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      inside = line == "```console";
    } else if (inside && line.starts_with("$ ")) {
      examples.push_back({line.substr(2)});
      if (!line.ends_with("<<'END'")) continue;
      while (line != "END" && std::getline(text, line)) examples.back().command += "\n" + line;
    } else if (inside && examples.at(examples.size() - 1).command.ends_with('\\')) {
      examples.back().command += "\n" + line;
    } else if (inside) {
      examples.back().output += line + "\n";
    }
  }
  return examples;
}

std::string ToPattern(std::string_view text) {
  std::string pattern;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text.starts_with("...")) {
      pattern += ".*";
      text.remove_prefix(2);
      continue;
    }
    if (std::string_view("\\^$.|?*+()[{").find(text[0]) != std::string_view::npos) pattern += '\\';
    pattern += text[0];
  }
  return pattern;
}

class ManualTest : public testing::TestWithParam<std::string> {};

TEST_P(ManualTest, CommandsPrintWhatThePageShows) {
  const Sandbox sandbox;
  fs::create_directories(sandbox / "build");
  fs::create_directory_symlink(ProgramFolder(), sandbox / "build/bin");
  fs::create_directory_symlink(SourceFolder() / "shaders", sandbox / "shaders");
  const std::vector<Example> examples = ReadExamples(SourceFolder() / GetParam());
  ASSERT_FALSE(examples.empty());
  for (const auto& [command, output] : examples) {
    const Subprocess::Result result = sandbox.Run("exec 2>&1\n" + command);
    EXPECT_THAT(result.output, testing::MatchesRegex("(" + ToPattern(output) + ")")) << command;
    const bool shows_failure = output.find(": error: ") != std::string::npos ||
                               output.find(R"({"fault":)") != std::string::npos;
    EXPECT_EQ(result.succeeded(), !shows_failure) << command;
  }
}

INSTANTIATE_TEST_SUITE_P(, ManualTest,
                         testing::Values("README.md", "docs/checks.md", "docs/commands.md",
                                         "docs/arguments.md", "docs/data-files.md",
                                         "docs/results.md", "docs/images.md", "docs/tutorial.md"),
                         [](const auto& page) {
                           std::string name = fs::path(page.param).stem();
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace clprintf2vk
