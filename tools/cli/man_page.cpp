#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string_view>

#include "tools/cli/command_description.h"

namespace clprintf2vk::cli {
namespace {

constexpr std::string_view kClosingSections = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A bad module or data file, or a run that failed.
.TP
.B 2
A wrong command line.
.SH SEE ALSO
The manual, which starts at
.I share/doc/clprintf2vk/README.md
in this installation.
)";

/// Text that prints as it is, so that it can be pasted into a shell.
std::string Escape(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '"': escaped += "\\(dq"; break;
      case '`': escaped += "\\(ga"; break;
      case '^': escaped += "\\(ha"; break;
      case '~': escaped += "\\(ti"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

/// Leaves the names of options as they are.
std::string Capitals(std::string text) {
  const auto end = text.begin() + std::min(text.find("--"), text.size());
  std::transform(text.begin(), end, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

std::string WriteOptions(const CommandDescription& command) {
  std::string page = ".SH OPTIONS\n";
  std::string group = command.options.front().group;
  for (const OptionDescription& option : command.options) {
    if (option.group != group) page += fmt::format(".SS {}\n", Escape(option.group));
    group = option.group;
    std::vector<std::string> spellings;
    spellings.reserve(option.spellings.size());
    for (const std::string& spelling : option.spellings)
      spellings.push_back(fmt::format("\\fB{}\\fR", Escape(spelling)));
    const std::string form =
        option.form.empty() ? "" : fmt::format(" \\fI{}\\fR", Escape(option.form));
    page += fmt::format(".TP\n{}{}\n{}.\n", fmt::join(spellings, ", "), form, Escape(option.help));
  }
  return page;
}

std::string WriteFooter(const std::string& footer) {
  std::string page;
  std::istringstream lines(footer);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    if (line.starts_with(' ') || !line.ends_with(':')) {
      page += Escape(line.substr(line.starts_with("  ") ? 2 : 0)) + "\n";
      continue;
    }
    line.pop_back();
    page += fmt::format(".SH {}\n.nf\n", Escape(Capitals(line)));
  }
  return page;
}

}  // namespace

std::string WriteManPage(const CommandDescription& command) {
  const std::string name = Escape(command.name);
  const std::string program_synopsis = command.runs_programs
                                           ? fmt::format(
                                                 ".br\n.B {}\n[\\fIOPTION\\fR]... \\fB\\-\\-\\fR "
                                                 "\\fIPROGRAM\\fR [\\fIARGUMENT\\fR]...\n",
                                                 name)
                                           : "";
  const std::string head = fmt::format(
      ".TH {0} 1 \"\" \"clprintf2vk {2}\"\n.nh\n.ad l\n"
      ".SH NAME\n{1} \\- {3}\n"
      ".SH SYNOPSIS\n.B {1}\n[\\fIOPTION\\fR]... \\fIMODULE\\fR...\n{5}"
      ".SH DESCRIPTION\n{3}\n.TP\n.I MODULE\n{4}\n",
      Capitals(name), name, command.version, Escape(command.summary), Escape(command.operands),
      program_synopsis);
  return fmt::format("{}{}{}.fi\n{}", head, WriteOptions(command), WriteFooter(command.footer),
                     kClosingSections);
}

}  // namespace clprintf2vk::cli
