// What leads a user to the right option: man pages, completion, suggestions and the manual's links.

#include <array>
#include <sstream>

#include "tests/cli/command_fixture.h"

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class HelpTest : public CommandFixture {
 protected:
  /// What bash offers for the last of `words`, or the kind of name that it is left to complete.
  std::string Complete(const std::string& program, const std::string& words) const {
    return Output("source <(" + program + " --generate bash); compopt() { echo \"<$2>\"; }\n" +
                  "COMP_WORDS=(" + program + " " + words + ")\n" +
                  "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); set +e; _" + program +
                  "; echo \"${COMPREPLY[@]}\"");
  }
};

TEST_F(HelpTest, EachOptionOfHelpIsInTheManPageAndTheCompletions) {
  for (const std::string program : {"vk-run", "clprintf2vk"}) {
    const std::string page = Output(program + " --generate man | groff -man -ww -Tascii -P-cbou");
    const std::string zsh = Output(program + " --generate zsh | tee zsh; zsh -n zsh");
    const std::string bash = Complete(program, "-");
    EXPECT_THAT(page, AllOf(HasSubstr("EXAMPLES\n       " + program), HasSubstr("EXIT STATUS")));
    EXPECT_EQ(page.find("[OPTION]... -- PROGRAM") != std::string::npos, program == "vk-run");
    std::istringstream options(
        Output(program + " --help | grep -oE '^  -[^ ]+' | grep -oE -- '-[-a-zA-Z0-9]+'"));
    size_t count = 0;
    for (std::string option; options >> option; ++count) {
      EXPECT_THAT(page, testing::ContainsRegex(" " + option + "[ ,\n]"));
      EXPECT_THAT(" " + bash, testing::ContainsRegex(" " + option + "[ \n]"));
      EXPECT_THAT(zsh, testing::ContainsRegex("'[*]" + option + "[+=]?[[]"));
    }
    EXPECT_GT(count, 20);
    EXPECT_THAT((std::array{page, zsh, bash}), testing::Each(Not(HasSubstr("cl-flag"))));
  }
}

TEST_F(HelpTest, BashCompletesWhatAnOptionTakes) {
  EXPECT_EQ(Complete("vk-run", "k.cl --list-d"), "--list-devices\n");
  EXPECT_EQ(Complete("vk-run", "--transport ''"), "auto layer direct\n");
  EXPECT_EQ(Complete("vk-run", "--transport = l"), "layer\n");
  EXPECT_EQ(Complete("vk-run", "--global ''"), "\n");
  EXPECT_EQ(Complete("vk-run", "--sort k"), "<default>\n\n");
  EXPECT_EQ(Complete("vk-run", "--save 1 = o"), "<default>\n\n");
  EXPECT_EQ(Complete("vk-run", "--transport = layer --so"), "--sort\n");
  EXPECT_EQ(Complete("vk-run", "-- app --so"), "<default>\n\n");
  EXPECT_THAT(Complete("vk-run", "--sort -- pytho"), HasSubstr("python3"));
  EXPECT_EQ(Complete("clprintf2vk", "-I ''"), "<dirnames>\n\n");
}

TEST_F(HelpTest, BashCompletesAFileAfterAnAtSign) {
  // Only a bash at a terminal splits words as a user's does.
  sandbox.Write("type.py", R"py(import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execvpe('bash', ['bash', '--norc'],
               os.environ | {'INPUTRC': '/dev/null', 'HISTFILE': '/dev/null'})
lines = ['source <(vk-run --generate bash); vk-run() { echo "${@: -1}" >> typed; }', *sys.argv[1:]]
os.write(terminal, '\n'.join([*lines, 'exit\n']).encode())
try:
    while os.read(terminal, 4096):
        pass
except OSError:
    os.waitpid(child, 0)
)py");
  Output("mkdir data; touch weights.npy data/x.npy 'two words.csv'");
  for (const char* setting : {"shopt -s hostcomplete", "shopt -u hostcomplete"}) {
    const Subprocess::Result result = sandbox.Run(
        R"(rm -f typed; /usr/bin/python3 type.py "$@"; cat typed)",
        {setting, "vk-run --arg @w\t", "vk-run --arg=@w\t", "vk-run --arg x=@w\t",
         "vk-run --arg 'f32[]=@w\t", "vk-run --arg x=f32[]=@d\t\t", "vk-run --arg 'f32[]=@d\t\t",
         "vk-run --arg @tw\t", "vk-run --arg @two\\ \t", "vk-run --arg \"@tw\t", "vk-run --arg w\t",
         "vk-run --arg @weights.npy --list-d\t"});
    EXPECT_EQ(result.output,
              "@weights.npy\n--arg=@weights.npy\nx=@weights.npy\nf32[]=@weights.npy\n"
              "x=f32[]=@data/x.npy\nf32[]=@data/x.npy\n@two words.csv\n@two words.csv\n"
              "@two words.csv\nw\n--list-devices\n")
        << setting << result.errors;
  }
}

TEST_F(HelpTest, AMisspeltOptionGetsASuggestion) {
  const std::pair<const char*, const char*> cases[] = {
      {"vk-run k.cl --globl 4", "--global?"},      {"vk-run k.cl --golbal=4", "--global?"},
      {"vk-run k.cl -global 4", "--global?"},      {"vk-run k.cl --args 1", "--arg?"},
      {"vk-run --list_devices", "--list-devices"}, {"vk-run k.cl -O2 --SORT", "--sort?"},
      {"clprintf2vk k.cl --out x", "--output?"},
  };
  for (const auto& [script, option] : cases)
    EXPECT_THAT(Errors(2, script), AllOf(HasSubstr("did you mean"), HasSubstr(option)));
  EXPECT_THAT(Errors(2, "vk-run k.cl --frobnicate"), Not(HasSubstr("did you mean")));
}

TEST_F(HelpTest, ASecondEntryIsRefused) {
  for (const std::string program : {"vk-run", "clprintf2vk -o out"})
    EXPECT_THAT(Errors(2, program + " k.cl --entry a --entry b"), HasSubstr("names one kernel"));
}

TEST_F(HelpTest, TheLinkCheckFindsEachKindOfDeadLink) {
  sandbox.Write("outside.md", "");
  sandbox.Write("manual/docs/a.md", "# The `--x` option\n# Twice\n# Twice\n```\n# Code\n```\n");
  sandbox.Write("manual/README.md",
                "[a](docs/a.md#the---x-option) [a](docs/a.md#twice-1) `f[0](x)`\n"
                "[a](docs/a.md#code)\n[b](docs/b.md)\n[c](../outside.md)\n[d](#here)\n");
  const auto result = sandbox.Run("\"$1\" manual", {SourceFolder() / "tools/check_links.py"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.output,
            "README.md:2: docs/a.md#code: there is no such heading\n"
            "README.md:3: docs/b.md: there is no such file\n"
            "README.md:4: ../outside.md: there is no such file\n"
            "README.md:5: #here: there is no such heading\n"
            "6 links, 4 dead\n");
}

}  // namespace
}  // namespace clprintf2vk
