#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>

#include "tools/cli/command_description.h"

namespace clprintf2vk::cli {
namespace {

// Bash splits --save=1=out.npy at each "=", so the option is found by walking back over those.
constexpr std::string_view kBashScript =
    R"(# Completion for {name}, written by {name} --generate bash.
_{name}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} at=$((COMP_CWORD - 1)) option
  [[ $word == = ]] && word= at=$COMP_CWORD
  while [[ ${{COMP_WORDS[at]}} == = && ${{COMP_WORDS[at - 1]}} != -* ]]; do ((at -= 2)); done
  [[ ${{COMP_WORDS[at]}} == = ]] && ((at -= 1))
  option=${{COMP_WORDS[at]}}
  COMPREPLY=()
  if [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *" -- "* ]]; then
    [[ $option == -- && $word != */* ]] && mapfile -t COMPREPLY < <(compgen -c -- "$word")
    compopt -o default
    return
  fi
{files_after_at}  case $option in
{cases}    *)
      if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W '{options}' -- "$word")
      else
        compopt -o default
      fi ;;
  esac
}}
complete -F _{name} {name}
)";

// How bash splits a word at "@" depends on its settings and on quotes, so this reads the line, and
// adds the rest of each name to $2, which is the text that bash replaces.
constexpr std::string_view kBashFilesAfterAt =
    R"sh(  local pattern=' ({options})[ =]+([^ ]*@)((\\.|[^ \\])*)$' name quotes file rest
  if [[ ${{COMP_LINE:0:COMP_POINT}} =~ $pattern ]]; then
    name=${{BASH_REMATCH[3]//[\\\'\"]}} quotes=${{BASH_REMATCH[0]//[^\'\"]}}
    while IFS= read -r file; do
      [[ -d $file ]] && file+=/ && compopt -o nospace
      rest=${{file:${{#name}}}}
      [[ $rest ]] && ((${{#quotes}} % 2 == 0)) && printf -v rest %q "$rest"
      COMPREPLY+=("$2$rest")
    done < <(compgen -f -- "$name")
    return
  fi
)sh";

bool TakesFileAfterAt(const OptionDescription& option) { return option.form == "VALUE"; }
bool TakesFile(const OptionDescription& option) { return option.form.ends_with("FILE"); }
bool TakesFolder(const OptionDescription& option) { return option.form == "FOLDER"; }

std::string BashAction(const OptionDescription& option) {
  if (TakesFile(option)) return "compopt -o default";
  if (TakesFolder(option)) return "compopt -o dirnames";
  if (option.choices.empty()) return "";
  return fmt::format(R"(mapfile -t COMPREPLY < <(compgen -W '{}' -- "$word"))",
                     fmt::join(option.choices, " "));
}

std::string ZshAction(const OptionDescription& option) {
  if (option.form.ends_with("=FILE")) return R"({compset -P 1 "*=" && _files})";
  if (TakesFileAfterAt(option)) return R"({compset -P "*@" && _files})";
  if (TakesFile(option)) return "_files";
  if (TakesFolder(option)) return "_files -/";
  return option.choices.empty() ? " " : fmt::format("({})", fmt::join(option.choices, " "));
}

/// For a part of an _arguments specification that stands in single quotes.
std::string EscapeForZsh(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("[]:\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return escaped;
}

}  // namespace

std::string WriteBashCompletion(const CommandDescription& command) {
  std::vector<std::string> spellings;
  std::string cases;
  std::string files_after_at;
  for (const OptionDescription& option : command.options) {
    spellings.insert(spellings.end(), option.spellings.begin(), option.spellings.end());
    if (option.form.empty()) continue;
    if (TakesFileAfterAt(option)) {
      files_after_at += fmt::format(
          kBashFilesAfterAt, fmt::arg("options", fmt::to_string(fmt::join(option.spellings, "|"))));
    }
    cases += fmt::format("    {}) {} ;;\n", fmt::join(option.spellings, " | "), BashAction(option));
  }
  return fmt::format(kBashScript, fmt::arg("name", command.name), fmt::arg("cases", cases),
                     fmt::arg("files_after_at", files_after_at),
                     fmt::arg("options", fmt::to_string(fmt::join(spellings, " "))));
}

std::string WriteZshCompletion(const CommandDescription& command) {
  std::string script = fmt::format(
      "#compdef {0}\n# Written by {0} --generate zsh.\n_arguments -S \\\n", command.name);
  for (const OptionDescription& option : command.options) {
    for (const std::string& spelling : option.spellings) {
      // The value may follow a letter at once, and a longer name after "=".
      const char* joint = option.form.empty() ? "" : spelling.size() == 2 ? "+" : "=";
      const std::string value =
          option.form.empty() ? ""
                              : fmt::format(":{}:{}", EscapeForZsh(option.form), ZshAction(option));
      script +=
          fmt::format("  '*{}{}[{}]{}' \\\n", spelling, joint, EscapeForZsh(option.help), value);
    }
  }
  return script + "  '*:module:_files'\n";
}

}  // namespace clprintf2vk::cli
