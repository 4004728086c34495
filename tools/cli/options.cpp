#include "tools/cli/options.h"
#include "runner/compile/compile_cuda.h"
#include "runner/platform/files.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <utility>

#include "clprintf2vk/reflection.h"
#include "runner/platform/files.h"
#include "tools/arguments/nearest_name.h"
#include "tools/arguments/usage_error.h"
#include "tools/cli/command_description.h"

namespace clprintf2vk::cli {
namespace {

constexpr const char* kTranslateFooter = R"(Examples:
  clprintf2vk kernel.spv -o kernel.vk.spv --reflect kernel.json
  clprintf2vk kernel.cl -D TILE=16 --entry multiply -o kernel.vk.spv
  clprintf2vk - -S -o - < kernel.spv | less)";

constexpr const char* kRunFooter = R"(Forms of --arg:
  7  -3  0x10  2.5  1e-30  inf  nan    a scalar of the parameter's type
  {1,2.5,3}  {4,(f32[]=1,2)}           a vector or struct; a pointer field takes (a buffer)
  i32[]=1,2,3                          a buffer of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 or f64
  f32[1024]  f32[1024]=1,2             1024 elements: zeros, or the values repeated
  f32[1024]=iota  i32[64]=random:0,10  0, 1, 2 and so on; random values, with optional bounds
  f32[480,640]                         zeros, printed and saved as 480 rows
  f32[]=@in.csv  u8[]=@in.bin  @in.npy a buffer from a text, raw or NumPy file
  @records.npy  struct[64]             an array of structs, from NumPy's records or zeroed
  @params.npy  @params.txt             a by-value struct or vector from a file
  u8[480,640,4]  @in.png  bgra:@in.png an image: a buffer with a shape, and perhaps an order
  sampler:normalized,repeat,linear     a sampler; any of its words may be left out
  local:256  null                      256 bytes of local memory; a null pointer
  same:0                               the very buffer of an earlier argument
  count=7  data=@in.npy                any of these for the parameter of that name or index

Examples:
  vk-run kernel.cl --list
  vk-run hello.cl --global 4 --arg 7 --arg 'f32[]=0.5,1.5,2.5,3.5'
  vk-run blur.cl --global 640,480 --arg @in.npy --arg 'f32[480,640]' --save 1=out.npy
  vk-run scan.cl --global 64 --arg 'data=i32[64]=iota' --expect data=sums.npy
  vk-run sum.spv --grid 2 --block 64 --arg 'i32[128]=1' --only 70 --tag
  vk-run crashes.cl --global 64 --arg 'i32[64]' --check
  vk-run vector_add.cu --tag -- 1024
  vk-run --only 5 --tag -- python3 pipeline.py)";

constexpr const char* kSourceGroup = "Compiling source";
constexpr const char* kClFlag = "--cl-flag";  ///< Hidden; stands for any other -cl- option.

/// Compilers' options that are long with one dash, which CLI11 would read as short ones.
constexpr std::string_view kOneDashOptions[] = {"-cl-std", "-include", "-m32", "-std", "-Werror"};

bool HasOneDash(std::string_view name) { return std::ranges::count(kOneDashOptions, name) != 0; }

/// As the user spelled an option that was given.
std::string NameOf(const CLI::Option& option) {
  if (option.check_name(kClFlag)) return option.results().front();
  const std::string name = option.get_name();
  return HasOneDash(name.substr(1)) ? name.substr(1) : name;
}

bool IsSourceOption(const CLI::Option& option) {
  return option.get_group() == kSourceGroup || option.check_name(kClFlag);
}

bool IsForOpenClAlone(const CLI::Option& option) {
  return option.check_name("-O") || option.check_name("--m32") || option.check_name("--cl-std") ||
         option.check_name(kClFlag);
}

bool AppliesToListing(const CLI::Option& option) {
  return option.get_positional() || option.check_name("--entry") || option.check_name("-x") ||
         option.check_name("--json") || IsSourceOption(option);
}

bool AppliesToProgram(const CLI::Option& option) {
  constexpr const char* kNames[] = {
      "--entry", "--sort",    "--only",    "--tag",    "--json",      "--check",    "--no-check",
      "--stats", "--timeout", "--capture", "--device", "--transport", "--validate", "--without"};
  return std::ranges::any_of(kNames, [&](const char* name) { return option.check_name(name); });
}

/// Whether a word after "--" is a module, whose name may start with a dash, and no program.
bool NamesModule(const std::string& word, const RunCommand& command) {
  return command.input.source.language || ExtensionOf(word) == ".spv" ||
         LanguageOf(word, std::nullopt) != LanguageOf("", std::nullopt);
}

/// Declares options so that each occurrence takes exactly one word, untouched.
class Parser {
 public:
  Parser(const std::string& name, const std::string& description, const char* footer)
      : app_(description, name), footer_(footer) {
    app_.set_version_flag(
        "--version",
        fmt::format("{} {} (module format {})", name, CLPRINTF2VK_VERSION, kFormatVersion),
        "Print the version and exit");
    app_.get_formatter()->column_width(30);
    Choices(Value("--generate", "WHAT", generate_,
                  "Print the man page or a shell's completion: man, bash or zsh"),
            {"man", "bash", "zsh"});
  }

  void StartGroup(const std::string& title) { app_.option_defaults()->group(title); }

  void Flag(const char* name, bool& flag, const char* help) {
    app_.add_flag_callback(name, [&flag] { flag = true; }, help);
  }

  /// A later occurrence replaces an earlier one.
  template <typename Text>
  CLI::Option* Value(const char* name, const char* form, Text& text, const char* help) {
    return Add(name, form, help)->each([&text](const std::string& word) { text = word; });
  }

  CLI::Option* List(const char* name, const char* form, std::vector<std::string>& list,
                    const char* help) {
    return Add(name, form, help)->each([&list](const std::string& word) { list.push_back(word); });
  }

  /// Limits an option to these values, which the shells then offer.
  CLI::Option* Choices(CLI::Option* option, const std::vector<std::string>& choices) {
    choices_[option] = choices;
    return option->check(CLI::IsMember(choices).description(""));
  }

  void AddModule(InputOptions& input) {
    app_.add_option("module", input.path,
                    "A .spv file, or a source that -x can name; - is standard input")
        ->type_name("");
    app_.add_option("others", input.linked_paths,
                    "Further kernel modules or sources, to link with it")
        ->type_name("");
    Choices(Add("-x", "LANGUAGE",
                "cl, clcpp, cu, hip, glsl, hlsl, spvasm or spv (by the extension, else spv)"),
            LanguageNames())
        ->each([&input](const std::string& name) { input.source.language = LanguageNamed(name); });
    List("--entry", "NAME", entries_, "The kernel, by its mangled or plain name");
    List("--spec", "ID=VALUE", input.specs, "Set one of the module's specialization constants");
  }

  void AddSourceOptions(SourceOptions& source) {
    StartGroup(kSourceGroup);
    List("-D", "NAME[=VALUE]", source.defines, "Define a macro");
    List("-I", "FOLDER", source.include_folders, "Look here for included files");
    List("--include", "FILE", source.forced_includes, "Read this first; also spelled -include");
    Flag("-w", source.hide_warnings, "Hide the compiler's warnings");
    Flag("--Werror", source.warnings_are_errors, "Make them errors; also spelled -Werror");
    app_.add_flag_callback("-g", [] {}, "Keep source lines, as is done by default");
    Flag("--m32", source.has_32_bit_addresses,
         "Make pointers and size_t 32 bits; also spelled -m32");
    Choices(Value("--std", "VERSION", source.cuda_standard,
                  "The C++ of CUDA and HIP (c++17); also spelled -std"),
            {"c++11", "c++14", "c++17", "c++20"});
    Value("--cl-std", "VERSION", source.standard,
          "CL3.0 or CLC++2021 by default; also spelled -cl-std");
    Choices(
        Value("-O", "LEVEL", optimization_, "Clang's optimization level (2, or 0 with --check)"),
        {"0", "1", "2", "3", "s", "z"});
    List(kClFlag, "FLAG", source.cl_flags, "")->group("");
  }

  /// Takes "--" and the words after it out of `words`, and returns the latter.
  std::optional<std::vector<std::string>> TakeRest(std::vector<std::string>& words) const {
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (*word == "--") {
        std::vector<std::string> rest(word + 1, words.end());
        words.erase(word, words.end());
        return rest;
      }
      if (TakesNextWord(*word) && word + 1 != words.end()) ++word;
    }
    return std::nullopt;
  }

  const std::vector<std::string>& entries() const { return entries_; }

  std::optional<Reply> Parse(std::vector<std::string> words, InputOptions& input) {
    std::string suggestion;
    for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
      std::string& word = words[i];
      if (HasOneDash(word.substr(0, word.find('=')))) {
        word.insert(0, "-");
      } else if (word.starts_with("-cl-")) {
        word.insert(0, "--cl-flag=");
      }
      if (suggestion.empty()) suggestion = SuggestOption(word);
      if (TakesNextWord(word)) ++i;
    }
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      return Reply{app_.help() + footer_ + "\n"};
    } catch (const CLI::CallForVersion& version) {
      return Reply{version.what() + std::string("\n")};
    } catch (const CLI::ExtrasError& error) {
      Refuse(error.what() + suggestion);
    } catch (const CLI::ParseError& error) {
      Refuse(error.what());
    }
    if (generate_ == "man") return Reply{WriteManPage(Describe())};
    if (generate_ == "bash") return Reply{WriteBashCompletion(Describe())};
    if (generate_ == "zsh") return Reply{WriteZshCompletion(Describe())};
    if (!entries_.empty()) input.entry = entries_.front();
    if (entries_.size() > 1 && !input.path.empty())
      Refuse(fmt::format("--entry names one kernel, and is given {} times", app_.count("--entry")));
    // An optimizer removes or merges the very accesses that a check should name.
    input.source.optimization = optimization_.value_or(input.check ? "0" : "2");
    input.source.for_checks = input.check;
    input.source.entry = input.entry;
    return std::nullopt;
  }

  /// Refuses the options that mean nothing for this kind of file.
  void RequireOptionsToSuit(const InputOptions& input) const {
    Language language = LanguageOf(input.path, input.source.language);
    // Among modules that are linked, the options are for the sources.
    for (const std::string& path : input.linked_paths) {
      if (!IsOpenCl(language) && !IsCuda(language))
        language = LanguageOf(path, input.source.language);
    }
    if (language == Language::kOpenClCpp && app_.count("--cl-std") != 0 &&
        !IsCppStandard(input.source.standard)) {
      Refuse(fmt::format("-cl-std={} is no version of C++ for OpenCL", input.source.standard));
    }
    for (const CLI::Option* option : app_.parse_order()) {
      if (option->check_name("--std") && !IsCuda(language))
        Refuse("-std applies to CUDA and HIP source; OpenCL's is -cl-std");
      if (!IsSourceOption(*option) || IsOpenCl(language)) continue;
      if (IsCuda(language) && (option->check_name("-O") || !IsForOpenClAlone(*option))) continue;
      if (IsShaderSource(language) && !IsForOpenClAlone(*option)) continue;
      Refuse(fmt::format("{} applies to {} source, which {} is not", NameOf(*option),
                         IsForOpenClAlone(*option) ? "OpenCL" : "OpenCL, CUDA, GLSL and HLSL",
                         input.path == kStandardStream ? "standard input" : input.path));
    }
  }

  /// Refuses any option that `mode` would ignore.
  void RequireOnly(std::string_view mode, bool (*applies)(const CLI::Option&)) const {
    for (const CLI::Option* option : app_.parse_order()) {
      if (NameOf(*option) == mode || applies(*option)) continue;
      Refuse(fmt::format("{} has no effect with {}",
                         option->get_positional() ? "a module" : NameOf(*option), mode));
    }
  }

  [[noreturn]] void Refuse(std::string_view cause) const {
    FailUsage("{}\n  note: {} --help lists the options", cause, app_.get_name());
  }

 private:
  CommandDescription Describe() const {
    CommandDescription command{.name = app_.get_name(),
                               .version = CLPRINTF2VK_VERSION,
                               .summary = app_.get_description(),
                               .footer = footer_,
                               .runs_programs = app_.get_option_no_throw("--capture") != nullptr};
    for (const std::string& group : app_.get_groups()) {
      for (const CLI::Option* option : app_.get_options()) {
        if (group.empty() || option->get_group() != group) continue;
        if (option->get_positional()) {
          command.operands += option->get_description() + ". ";
        } else {
          command.options.push_back(Describe(*option));
        }
      }
    }
    command.operands.pop_back();
    return command;
  }

  OptionDescription Describe(const CLI::Option& option) const {
    OptionDescription description{.group = option.get_group(), .help = option.get_description()};
    for (const std::string& letter : option.get_snames())
      description.spellings.push_back("-" + letter);
    for (const std::string& name : option.get_lnames()) {
      description.spellings.push_back("--" + name);
      if (HasOneDash("-" + name)) description.spellings.push_back("-" + name);
    }
    if (option.get_items_expected_max() > 0) description.form = option.get_type_name();
    if (choices_.contains(&option)) description.choices = choices_.at(&option);
    return description;
  }

  /// A note with the options that are near `word`, if that looks like one and is none.
  std::string SuggestOption(const std::string& word) const {
    const std::string name = word.substr(0, word.find('='));
    if (!name.starts_with('-') || app_.get_option_no_throw(name) != nullptr) return "";
    if (TakesNextWord(name.substr(0, 2))) return "";
    std::vector<std::string> known;
    for (const OptionDescription& option : Describe().options)
      known.push_back(option.spellings.back());
    return SuggestNames(name, known);
  }

  bool TakesNextWord(const std::string& word) const {
    const CLI::Option* option = word.starts_with('-') ? app_.get_option_no_throw(word) : nullptr;
    return option != nullptr && option->get_items_expected_max() > 0;
  }

  CLI::Option* Add(const char* name, const char* form, const char* help) {
    return app_.add_option(name, CLI::callback_t(), help)
        ->type_name(form)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

  CLI::App app_;
  const char* footer_;
  std::optional<std::string> optimization_;
  std::vector<std::string> entries_;
  std::string generate_;
  std::map<const CLI::Option*, std::vector<std::string>> choices_;
};

/// Gives the words after "--" their place in `command`.
void TakeProgram(const Parser& parser, std::vector<std::string> words, RunCommand& command) {
  InputOptions& input = command.input;
  if (input.path.empty() && !words.empty() && NamesModule(words.front(), command)) {
    input.path = words.front();
    words.erase(words.begin());
  }
  if (input.path.empty() || AreCudaSources(input.paths(), input.source)) {
    command.program = std::move(words);
    return;
  }
  for (const std::string& word : words) {
    if (!NamesModule(word, command)) parser.Refuse("give a module or a program, and not both");
    input.linked_paths.push_back(word);
  }
}

}  // namespace

std::variant<TranslateCommand, Reply> ParseTranslateCommand(std::vector<std::string> words) {
  TranslateCommand command;
  Parser parser("clprintf2vk", "Turns a compute kernel, printf included, into a Vulkan shader.",
                kTranslateFooter);
  parser.AddModule(command.input);
  parser.Value("-o,--output", "FILE", command.output, "The Vulkan module; - is standard output");
  parser.Flag("-S,--assembly", command.assembly, "Write assembly, as a .spvasm output also does");
  parser.Value("--reflect", "FILE", command.reflect,
               "Write what a host needs, as JSON or as a .h file");
  parser.Value("--depfile", "FILE", command.depfile, "Write a Make rule with the included files");
  parser.Flag("--check", command.input.check, "Add every check, for running with vk-run");
  parser.Flag("--plain-printf", command.plain_printf,
              "Use only the formats that the layer documents");
  parser.Flag("-q,--quiet", command.quiet,
              "Do not list the calls that a stock layer shows inexactly");
  bool skip_unsuited = false;
  parser.Flag("--skip-unsuited", skip_unsuited,
              "Pass over options for other languages, in a build");
  parser.AddSourceOptions(command.input.source);
  if (auto reply = parser.Parse(std::move(words), command.input)) return *reply;

  if (command.input.path.empty()) parser.Refuse("name the module to translate");
  command.reflect_is_header = command.reflect && ExtensionOf(*command.reflect) == ".h";
  if (command.output.empty() && !command.reflect_is_header)
    parser.Refuse("name the output with -o FILE");
  if (command.output.empty() && command.assembly) parser.Refuse("-S has no effect without -o");
  if (!skip_unsuited) parser.RequireOptionsToSuit(command.input);
  const Language language = LanguageOf(command.input.path, command.input.source.language);
  if (IsShaderSource(language) && std::exchange(command.input.check, false) && !skip_unsuited) {
    parser.Refuse(fmt::format("only vk-run takes --check for {} shader",
                              language == Language::kGlsl ? "a GLSL" : "an HLSL"));
  }
  command.input.source.name_struct_members = true;
  command.input.source.list_prerequisites = command.depfile.has_value();
  command.assembly |= ExtensionOf(command.output) == ".spvasm";
  return command;
}

std::variant<RunCommand, Reply> ParseRunCommand(std::vector<std::string> words) {
  constexpr const char* kTriple = "X[,Y[,Z]]";
  RunCommand command;
  Parser parser("vk-run", "Runs a compute kernel on Vulkan and prints what it prints.", kRunFooter);
  parser.AddModule(command.input);
  parser.Flag("--list", command.list, "Show the kernels, their parameters and how to run them");

  parser.StartGroup("Launch");
  parser.Value("--global", kTriple, command.global, "Work-items in all (1)");
  parser.Value("--local", kTriple, command.local, "Work-items in a group");
  parser.Value("--offset", kTriple, command.offset, "The first global id");
  parser.Value("--grid", kTriple, command.grid, "Blocks, as in CUDA");
  std::optional<std::string> block;
  parser.Value("--block", kTriple, block, "Threads in a block, as in CUDA");
  parser.Value("--shared", "BYTES", command.shared, "The size of extern __shared__, as in CUDA");
  parser.List("--arg", "VALUE", command.arguments, "The next argument, in a form shown below");
  parser.Value("--seed", "NUMBER", command.seed, "Where the values of =random start (0)");

  parser.StartGroup("Output");
  parser.Flag("--sort", command.sort, "Order the output by work-item");
  parser.Value("--only", kTriple, command.only, "Print from this work-item alone");
  parser.Flag("--tag", command.tag, "Start each call with its work-item and source line");
  parser.Flag("--json", command.json, "Write JSON: an object for each call, or for a list");
  parser.List("--print", "INDEX", command.prints, "Show a buffer argument, counted from 0");
  parser.List("--save", "INDEX=FILE", command.saves,
              "Write one as .npy, .csv, .tsv, .txt, .png or raw");
  parser.List("--expect", "INDEX=FILE", command.expectations,
              "Fail unless it holds a data file's values");
  parser.Value("--tolerance", "ERROR", command.tolerance,
               "What --expect allows: 1e-6, rel:1e-5 or 1e-6,rel:1e-5");

  parser.StartGroup("Debugging");
  parser.Flag("--check", command.input.check,
              "Also find races, missing barriers and unset values, at -O0");
  parser.Flag("--no-check", command.no_check, "Turn the default checks off, for timing");
  parser.Value("--timeout", "SECONDS", command.timeout, "Stop a kernel that runs longer");
  parser.Flag("--stats", command.stats, "Report the device, the transport and the times taken");
  parser.Value("--capture", "FOLDER", command.capture,
               "Save each launch of a program, with a script that replays it");

  parser.StartGroup("Device");
  parser.Flag("--list-devices", command.list_devices, "Show the Vulkan devices");
  parser.Value("--device", "INDEX|NAME", command.device, "The device (the best GPU, else a CPU)");
  parser.Choices(parser.Value("--transport", "KIND", command.transport,
                              "How text leaves it: auto, layer or direct"),
                 {"auto", "layer", "direct"});
  parser.Flag("--validate", command.validate, "Run under the layer's full validation");
  parser.List("--without", "NAME", command.masked_features,
              "Do without a feature, such as shaderFloat64, or a driver workaround");
  parser.AddSourceOptions(command.input.source);
  std::optional<std::vector<std::string>> rest = parser.TakeRest(words);
  if (auto reply = parser.Parse(std::move(words), command.input)) return *reply;
  command.entries = parser.entries();
  if (rest) TakeProgram(parser, std::move(*rest), command);
  if (command.input.check && command.no_check)
    parser.Refuse("give --check or --no-check, and not both");

  if (command.list_devices) {
    parser.RequireOnly("--list-devices",
                       [](const CLI::Option& option) { return option.check_name("--json"); });
    return command;
  }
  if (command.input.path.empty()) {
    if (command.program.empty()) parser.Refuse("name the module to run, or a program after --");
    parser.RequireOnly("a program", AppliesToProgram);
    return command;
  }
  if (command.capture && !AreCudaSources(command.input.paths(), command.input.source))
    parser.Refuse("--capture applies to a program, which follows --");
  if (command.list) parser.RequireOnly("--list", AppliesToListing);
  parser.RequireOptionsToSuit(command.input);
  command.input.source.resolve_parameter_types = command.list;
  command.input.source.name_struct_members = true;
  command.input.source.for_checks = !command.no_check;
  if (command.tolerance && command.expectations.empty())
    parser.Refuse("--tolerance has no effect without --expect");
  if (command.grid && command.global) parser.Refuse("give --global or --grid, and not both");
  if (block && command.local) parser.Refuse("give --local or --block, and not both");
  if (block) command.local = block;
  if (block && !command.global && !command.grid) command.grid = "1";
  return command;
}

}  // namespace clprintf2vk::cli
