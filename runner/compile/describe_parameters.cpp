#include "runner/compile/describe_parameters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <utility>

#include "clprintf2vk/demangle.h"
#include "runner/compile/compiler_output.h"
#include "runner/compile/take_line.h"
#include "runner/platform/subprocess.h"

namespace clprintf2vk {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
/// Well within what one instruction holds.
constexpr size_t kMaxNamesBytes = 1 << 16;

/// What follows the first `open` as far as one of the bytes of `close`, or nothing.
std::string_view Between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == kNowhere) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find_first_of(close));
}

/// LLVM quotes text that is not plain, and writes a byte such as a quote as \22.
std::string Unquoted(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = text[i];
    if (byte == '"') continue;
    if (byte == '\\' && i + 2 < text.size()) {
      const char* digits = text.data() + i + 1;
      i += std::max<size_t>(std::from_chars(digits, digits + 2, byte, 16).ptr - digits, 1);
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// Those of a line such as `!7 = !{!"uint*", !"float"}`.
std::vector<std::string> StringsIn(std::string_view line) {
  std::vector<std::string> strings;
  for (size_t at = 0; (at = line.find('"', at)) != kNowhere;) {
    const std::string_view text = Between(line.substr(at), "\"", "\"");
    strings.push_back(Unquoted(text));
    at += text.size() + 2;
  }
  return strings;
}

/// A literal that looks like the decoration only adds strings that nothing reads.
bool PassesByValue(const std::vector<uint32_t>& module) {
  constexpr uint32_t kByValue[] = {static_cast<uint32_t>(spv::Decoration::FuncParamAttr),
                                   static_cast<uint32_t>(spv::FunctionParameterAttribute::ByVal)};
  return !std::ranges::search(module, kByValue).empty();
}

/// The place of "struct A::(unnamed at k.cl:3:9)", and otherwise a struct's name, without its scope
/// and its template arguments.
std::string_view KeyOf(std::string_view record) {
  if (!record.ends_with(')')) {
    if (record.ends_with('>')) record = DropSuffix(record, '<', '>');
    return record.substr(record.find_last_of(" :") + 1);
  }
  constexpr std::string_view kAt = " at ";
  const size_t at = record.rfind(kAt);
  return at == kNowhere ? record
                        : record.substr(at + kAt.size(), record.size() - at - kAt.size() - 1);
}

/// Such as "struct.Point.0" or "class.geo::Box", from a line that gives a struct's type in LLVM.
std::string_view LlvmNameIn(std::string_view line) {
  constexpr std::string_view kStart = "  LLVMType:%";
  if (!line.starts_with(kStart)) return {};
  line.remove_prefix(kStart.size());
  const std::string_view name =
      line.starts_with('"') ? Between(line, "\"", "\"") : line.substr(0, line.find(' '));
  return name.starts_with("union.") ? "" : name;
}

/// Without the spaces and keywords on which Clang's two dumps disagree.
std::string Bare(std::string_view type) {
  std::string bare(type);
  for (const std::string_view word : {"struct ", "class ", "enum ", "union ", " "}) {
    for (size_t at = 0; (at = bare.find(word, at)) != kNowhere;) bare.erase(at, word.size());
  }
  return bare;
}

/// The value in a line such as "|-TemplateArgument type 'float'" or "|-TemplateArgument integral
/// 3".
std::string_view TemplateArgumentIn(std::string_view line) {
  if (!line.ends_with('\'')) return line.substr(line.rfind(' ') + 1);
  line.remove_suffix(1);
  return line.substr(line.rfind('\'') + 1);
}

struct Members {
  std::string offsets;  ///< Such as "0,16,".
  std::string names;    ///< Such as "0:s:mass,16:u:count,", where u means unsigned.
};

/// Reads lines such as "   16 |   float mass", which are indented further for inner structs.
Members TakeMembers(std::string_view& dump) {
  Members members;
  for (std::string_view line = TakeLine(dump); line.find(" |  ") != kNowhere;
       line = TakeLine(dump)) {
    line.remove_prefix(line.find_first_not_of(' '));
    if (line.substr(line.find('|')).starts_with("|    ")) continue;
    const std::string_view offset = line.substr(0, line.find_first_of(" :"));
    members.offsets += fmt::format("{},", offset);
    // Bit fields share their bytes, and a base class has a remark in place of a name.
    if (line[offset.size()] == ':' || line.ends_with(')')) continue;
    members.names +=
        fmt::format("{}:{}:{},", offset, line.find("unsigned ") != kNowhere ? 'u' : 's',
                    line.substr(line.rfind(' ') + 1));
  }
  return members;
}

/// One of the structs that share a key.
struct Namesake {
  std::string scoped_name;  ///< Such as "geo::Box".
  std::string arguments;    ///< Such as "<float,3>".
  Members members{};
};

Namesake TakeNamesake(std::string_view record, std::string_view& dump) {
  const std::string_view name = record.ends_with('>') ? DropSuffix(record, '<', '>') : record;
  return {Bare(name), Bare(record.substr(name.size())), TakeMembers(dump)};
}

/// What is true of every struct that `wanted` may be. Clang does not always spell a scope or an
/// argument the same way twice, so one that suits none of them says nothing.
Members Agreed(std::vector<Namesake> namesakes, const Namesake& wanted) {
  for (const auto part : {&Namesake::scoped_name, &Namesake::arguments}) {
    if (std::ranges::count(namesakes, wanted.*part, part) != 0)
      std::erase_if(namesakes, [&](const Namesake& other) { return other.*part != wanted.*part; });
  }
  Members agreed = namesakes.front().members;
  for (const Namesake& other : namesakes) {
    if (other.members.offsets != agreed.offsets) agreed.offsets.clear();
    if (other.members.names != agreed.names) agreed.names.clear();
  }
  return agreed;
}

}  // namespace

void DescribeStructs(std::vector<uint32_t>& module, std::string_view layouts, bool wants_names) {
  if (wants_names || PassesByValue(module)) DescribeLayouts(module, layouts, wants_names);
}

// Clang dumps each struct's layout in the source's terms, and later gives its name in LLVM.
void DescribeLayouts(std::vector<uint32_t>& module, std::string_view layouts, bool wants_names,
                     std::string_view prefix) {
  std::map<std::string_view, std::vector<Namesake>> structs;
  std::vector<std::string> strings;
  std::string_view place;
  std::vector<std::string> arguments;
  for (std::string_view dump = layouts; !dump.empty();) {
    const std::string_view line = TakeLine(dump);
    if (line == "*** Dumping AST Record Layout") {
      const std::string_view record = Between(TakeLine(dump), "| ", "\n");
      structs[KeyOf(record)].push_back(TakeNamesake(record, dump));
    } else if (line.starts_with("Record: ")) {
      place = Between(line, "<", ",>");
      arguments.clear();
    } else if (line.starts_with("|-TemplateArgument ")) {
      arguments.push_back(Bare(TemplateArgumentIn(line)));
    } else if (const std::string_view name = LlvmNameIn(line); !name.empty()) {
      const std::string_view scoped_name = Between(name, ".", ".");
      const std::string_view key = KeyOf(scoped_name);
      const auto found = structs.find(key == "anon" ? place : key);
      if (found == structs.end()) continue;
      const Members members = Agreed(
          found->second, {Bare(scoped_name), fmt::format("<{}>", fmt::join(arguments, ","))});
      if (!members.offsets.empty())
        strings.push_back(fmt::format("member_offsets.{}{}={}", prefix, name, members.offsets));
      if (wants_names && !members.names.empty() && members.names.size() <= kMaxNamesBytes)
        strings.push_back(fmt::format("member_names.{}{}={}", prefix, name, members.names));
    }
  }
  AddStrings(module, strings);
}

std::vector<KernelTypes> DescribeParameterTypes(std::vector<uint32_t>& module,
                                                std::string_view llvm_text) {
  std::multimap<std::string_view, std::string_view> names;  // By the number of their types' node.
  std::vector<KernelTypes> kernels;
  std::vector<std::string> strings;
  for (std::string_view code = llvm_text; !code.empty();) {
    const std::string_view line = TakeLine(code);
    if (line.starts_with("define ") && line.find(" spir_kernel ") != kNowhere) {
      const std::string_view node = Between(line, "!kernel_arg_base_type !", " ");
      if (!node.empty()) names.emplace(node, Between(line, "@", "("));
    } else if (line.starts_with('!')) {
      for (auto [name, end] = names.equal_range(Between(line, "!", " ")); name != end; ++name) {
        kernels.push_back({Unquoted(name->second), StringsIn(line)});
        strings.push_back(fmt::format("kernel_arg_type.{}.{},", kernels.back().name,
                                      fmt::join(kernels.back().types, ", ")));
      }
    }
  }
  AddStrings(module, strings);
  return kernels;
}

void MarkInlineFunctions(std::vector<uint32_t>& module, std::vector<std::string> clang_command) {
  std::erase_if(clang_command, [](const std::string& word) {
    return std::ranges::count(kWithoutInline, word) != 0;
  });
  clang_command.insert(clang_command.end(), {"-w", "-O0", "-g0", "-S", "-emit-llvm"});
  const std::string text = Subprocess(std::move(clang_command)).Wait().output;
  if (text.empty()) return;
  // Unoptimized, an inline definition is only declared.
  std::set<std::string_view> defined;
  for (std::string_view code = text; !code.empty();) {
    const std::string_view line = TakeLine(code);
    if (line.starts_with("define ") && !line.starts_with("define available_externally "))
      defined.insert(Between(line, "@", "("));
  }
  const auto is_plain = [](std::string_view name) {  // LLVM would quote any other.
    return std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
  };
  ExportOnce(module,
             [&](std::string_view name) { return is_plain(name) && !defined.contains(name); });
}

}  // namespace clprintf2vk
