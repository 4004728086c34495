#include "runner/compile/llvm_types.h"

#include <algorithm>
#include <charconv>
#include <span>

#include "runner/compile/module_words.h"

namespace clprintf2vk {
namespace {

using spv::Op;

bool Take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// Zero if there is none, or it is too large.
uint32_t TakeNumber(std::string_view& text) {
  uint32_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr -
                     text.data());
  return number;
}

/// What follows a %, without its quotes.
std::string_view TakeName(std::string_view& text) {
  const bool is_quoted = Take(text, "\"");
  const std::string_view name = text.substr(0, text.find_first_of(is_quoted ? "\"" : " ,]"));
  text.remove_prefix(name.size());
  Take(text, "\"");
  return name;
}

}  // namespace

LlvmTypes::LlvmTypes(std::vector<uint32_t>& module, std::string_view layouts,
                     std::string_view prefix)
    : module_(module), prefix_(prefix) {
  // The second is a C++ class without the padding at its end, which derived classes hold.
  for (const std::string_view label : {"  LLVMType:%", "  NonVirtualBaseLLVMType:%"}) {
    for (size_t at = 0; (at = layouts.find(label, at)) != std::string_view::npos;) {
      at += label.size();
      std::string_view line = layouts.substr(at, layouts.find('\n', at) - at);
      const std::string_view name = TakeName(line);
      if (Take(line, " = type ")) bodies_[name] = line;
    }
  }
  size_t at = kHeaderWords;
  for (; at < module.size(); at += First(Words(module).subspan(at)).size()) {
    const Words words = First(Words(module).subspan(at));
    const Op op = OpOf(words);
    if (op == Op::OpFunction) break;
    const bool is_type = op >= Op::OpTypeVoid && op <= Op::OpTypeForwardPointer;
    if (names_end_ == 0 && (is_type || op == Op::OpDecorate || op == Op::OpDecorationGroup))
      names_end_ = at;
    if (is_type && words.size() > 2) unique_[{op, {words.begin() + 2, words.end()}}] = words[1];
  }
  declarations_end_ = at;
  if (names_end_ == 0) names_end_ = at;
}

std::string LlvmTypes::FirstElementOf(std::string_view name) const {
  const auto found = bodies_.find(name);
  std::string_view body = found != bodies_.end() ? found->second : "";
  Take(body, "<");
  return Take(body, "{ [1 x ") ? std::string(body) : "";
}

void LlvmTypes::AddHolder(std::string_view name, std::string_view text) {
  std::vector<uint32_t> members;
  if (const uint32_t type = TakeType(text); type != 0) members.push_back(type);
  AppendText(names_, Op::OpName, Declare(Op::OpTypeStruct, members), name);
}

void LlvmTypes::Finish() {
  const auto insert = [&](size_t at, const std::vector<uint32_t>& words) {
    module_.insert(module_.begin() + static_cast<ptrdiff_t>(at), words.begin(), words.end());
  };
  insert(declarations_end_, declarations_);
  insert(names_end_, decorations_);
  insert(names_end_, names_);
}

uint32_t LlvmTypes::TakeType(std::string_view& text) {
  if (text.starts_with('{') || text.starts_with("<{")) return TakeStruct(text);
  if (Take(text, "%")) return NamedStruct(TakeName(text));
  if (Take(text, "<")) return TakeSequence(text, /*is_vector=*/true);
  if (Take(text, "[")) return TakeSequence(text, /*is_vector=*/false);
  if (Take(text, "ptr")) return TakePointer(text);
  if (Take(text, "half")) return Unique(Op::OpTypeFloat, {16});
  if (Take(text, "float")) return Unique(Op::OpTypeFloat, {32});
  if (Take(text, "double")) return Unique(Op::OpTypeFloat, {64});
  const uint32_t bits = Take(text, "i") ? TakeNumber(text) : 0;
  return bits < 8 || bits > 128 ? 0 : Unique(Op::OpTypeInt, {bits, 0});
}

uint32_t LlvmTypes::TakeSequence(std::string_view& text, bool is_vector) {
  const uint32_t length = TakeNumber(text);
  const uint32_t element = Take(text, " x ") ? TakeType(text) : 0;
  if (length == 0 || element == 0 || !Take(text, is_vector ? ">" : "]")) return 0;
  if (is_vector) return length > 16 ? 0 : Unique(Op::OpTypeVector, {element, length});
  return Unique(Op::OpTypeArray,
                {element, Unique(Op::OpConstant, {Unique(Op::OpTypeInt, {32, 0}), length})});
}

uint32_t LlvmTypes::TakePointer(std::string_view& text) {
  using enum spv::StorageClass;
  constexpr spv::StorageClass kSpaces[] = {Function, CrossWorkgroup, UniformConstant, Workgroup,
                                           Generic};
  const bool has_space = Take(text, " addrspace(");
  const uint32_t space = has_space ? TakeNumber(text) : 0;
  if (space >= std::size(kSpaces) || (has_space && !Take(text, ")"))) return 0;
  return Unique(Op::OpTypePointer,
                {static_cast<uint32_t>(kSpaces[space]), Unique(Op::OpTypeInt, {8, 0})});
}

uint32_t LlvmTypes::TakeStruct(std::string_view& text) {
  const bool is_packed = Take(text, "<");
  std::vector<uint32_t> members;
  while (Take(text, members.empty() ? "{ " : ", ")) {
    members.push_back(TakeType(text));
    if (members.back() == 0 || members.size() + 2 > kMostWords) return 0;
  }
  if (!Take(text, members.empty() ? "{}" : " }") || (is_packed && !Take(text, ">"))) return 0;
  const uint32_t id = Declare(Op::OpTypeStruct, members);
  if (is_packed)
    Append(decorations_, Op::OpDecorate, {id, static_cast<uint32_t>(spv::Decoration::CPacked)});
  return id;
}

uint32_t LlvmTypes::NamedStruct(std::string_view name) {
  const auto body = bodies_.find(name);
  if (body == bodies_.end()) return 0;
  const auto [known, is_new] = structs_.emplace(body->first, 0);
  if (!is_new) return known->second;
  std::string_view text = body->second;
  known->second = TakeStruct(text);
  if (known->second != 0) {
    AppendText(names_, Op::OpName, known->second,
               std::string(name.starts_with("union.") ? "" : prefix_).append(name));
  }
  return known->second;
}

uint32_t LlvmTypes::Unique(Op op, const std::vector<uint32_t>& operands) {
  uint32_t& id = unique_[{op, operands}];
  if (id == 0) id = Declare(op, operands);
  return id;
}

uint32_t LlvmTypes::Declare(Op op, std::vector<uint32_t> operands) {
  const uint32_t id = module_[kBoundWord]++;
  operands.insert(operands.begin() + (op == Op::OpConstant ? 1 : 0), id);
  Append(declarations_, op, operands);
  return id;
}

}  // namespace clprintf2vk
