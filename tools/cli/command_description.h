#pragma once

#include <string>
#include <vector>

// What --help says of a program, in a form from which its man page and completions are written.

namespace clprintf2vk::cli {

struct OptionDescription {
  std::string group;
  std::vector<std::string> spellings;  ///< With their dashes.
  std::string form;                    ///< Of its value, such as "FILE". Empty if it takes none.
  std::vector<std::string> choices;    ///< Every value that it takes, if they are few.
  std::string help;
};

struct CommandDescription {
  std::string name;
  std::string version;
  std::string summary;
  std::string operands;  ///< What the words that are not options mean.
  std::vector<OptionDescription> options;
  /// Sections of text that is laid out already. Each starts with a title and a colon.
  std::string footer;
  bool runs_programs = false;  ///< Whether a program may follow "--" in place of a module.
};

std::string WriteManPage(const CommandDescription& command);
std::string WriteBashCompletion(const CommandDescription& command);
std::string WriteZshCompletion(const CommandDescription& command);

}  // namespace clprintf2vk::cli
