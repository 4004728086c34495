#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runner/compile/source.h"

// The two command lines as text. Values that only a module gives meaning to are read later.

namespace clprintf2vk::cli {

struct InputOptions {
  std::string path;
  std::vector<std::string> linked_paths;  ///< The modules after the first.
  SourceOptions source;
  std::string entry;
  std::vector<std::string> specs;
  bool check = false;

  std::vector<std::string> paths() const {
    std::vector<std::string> all{path};
    all.insert(all.end(), linked_paths.begin(), linked_paths.end());
    return all;
  }
};

struct TranslateCommand {
  InputOptions input;
  std::string output;
  std::optional<std::string> reflect;
  std::optional<std::string> depfile;
  bool reflect_is_header = false;
  bool assembly = false;
  bool plain_printf = false;
  bool quiet = false;
};

struct RunCommand {
  InputOptions input;                ///< Its path is empty if a program is to be run.
  std::vector<std::string> program;  ///< The words after "--".
  std::vector<std::string> entries;  ///< Each --entry, of which a program may have several.
  std::optional<std::string> capture;
  std::optional<std::string> global, local, offset, grid, shared, only, timeout, seed, tolerance;
  std::vector<std::string> arguments, saves, prints, expectations;
  bool sort = false;
  bool tag = false;
  bool json = false;
  bool list = false;
  bool list_devices = false;
  std::string device;
  std::string transport = "auto";
  bool no_check = false;  ///< Turns off the checks that are otherwise on wherever they can be.
  bool stats = false;
  bool validate = false;
  std::vector<std::string> masked_features;
};

/// What --help or --version asks to be printed.
struct Reply {
  std::string text;
};

// Each takes the words after the program's name, and throws UsageError.
std::variant<TranslateCommand, Reply> ParseTranslateCommand(std::vector<std::string> words);
std::variant<RunCommand, Reply> ParseRunCommand(std::vector<std::string> words);

}  // namespace clprintf2vk::cli
