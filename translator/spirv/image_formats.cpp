#include "translator/spirv/image_formats.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "translator/spirv/annotations.h"

namespace clprintf2vk::spirv {
namespace {

using spv::Op;

constexpr size_t kFormatWord = 8;
constexpr size_t kBoundWord = 3;

uint32_t NumberOf(ImageFormat format) {
  for (uint32_t number = 0; const DeclaredFormat* declared = FindFormat(number); ++number) {
    if (declared->format == format) return number;
  }
  Fail(ErrorCode::kMissingFeature,
       "on this device a storage image needs a format that GLSL can declare, and not '{}'",
       format.name());
}

bool IsOpenImage(const Instruction& type) {
  return type.op() == Op::OpTypeImage && type[7] == 2 && type[kFormatWord] == 0;
}

/// Each image with a new format takes a new type, and so does every value that it flows to.
class FormatDeclarer {
 public:
  explicit FormatDeclarer(std::span<const uint32_t> module)
      : module_(module), index_(module), bound_(module[kBoundWord]) {
    for (const Instruction& instruction : index_.instructions()) Survey(instruction);
  }

  Words Declare(const FormatsByBinding& formats) {
    const Annotations annotations(index_);
    for (const Id variable : variables_) {
      const auto given = formats.find(
          {annotations.DecorationValue(variable, spv::Decoration::DescriptorSet).value_or(0),
           annotations.DecorationValue(variable, spv::Decoration::Binding).value_or(0)});
      if (given != formats.end()) Spread(variable, NumberOf(given->second));
    }
    for (const Id image : atomic_images_) {
      const Instruction number = index_.Definition(OpenImageOf(image)[2]);
      if (number[2] != 32) continue;
      using enum spv::ImageFormat;
      Spread(image, Word(number.op() == Op::OpTypeFloat ? R32f : number[3] != 0 ? R32i : R32ui));
    }
    if (formats_.empty()) return {module_.begin(), module_.end()};
    return Rewrite();
  }

 private:
  /// The type of an image with no format, or of one that a value points to. Otherwise nothing.
  Instruction OpenImageOf(Id value) const {
    Instruction type = index_.Find(index_.Definition(value).type());
    if (type.op() == Op::OpTypePointer) type = index_.Definition(type[3]);
    return IsOpenImage(type) ? type : Instruction();
  }

  void Link(Id a, Id b) {
    if (!OpenImageOf(a)) return;
    links_[a].push_back(b);
    links_[b].push_back(a);
  }

  std::vector<Id> ParametersOf(Id function) const {
    std::vector<Id> parameters;
    for (const Instruction& instruction : index_[index_.Function(function)]) {
      if (instruction.op() == Op::OpLabel) break;
      if (instruction.op() == Op::OpFunctionParameter) parameters.push_back(instruction[2]);
    }
    return parameters;
  }

  void Survey(const Instruction& instruction) {
    const Op op = instruction.op();
    if (op == Op::OpVariable && OpenImageOf(instruction[2])) variables_.push_back(instruction[2]);
    if (op == Op::OpLoad || op == Op::OpCopyObject) Link(instruction[2], instruction[3]);
    if (op == Op::OpImageTexelPointer && OpenImageOf(instruction[3]))
      atomic_images_.push_back(instruction[3]);
    if (op == Op::OpFunctionCall) {
      size_t position = 4;
      for (const Id parameter : ParametersOf(instruction[3]))
        Link(parameter, instruction[position++]);
    }
  }

  void Spread(Id start, uint32_t format) {
    for (std::vector<Id> pending{start}; !pending.empty();) {
      const auto [known, is_new] = formats_.emplace(pending.back(), format);
      pending.pop_back();
      if (known->second != format) {
        Fail(ErrorCode::kMissingFeature,
             "images that one function is passed need the same format, and have {} and {}",
             FindFormat(format)->name, FindFormat(known->second)->name);
      }
      if (is_new)
        pending.insert(pending.end(), links_[known->first].begin(), links_[known->first].end());
    }
  }

  /// Declares a type here, unless that is done. If the module has it further on, it moves up.
  Id Type(Op op, Words operands) {
    operands.insert(operands.begin(), 0);
    Id& id = types_[{op, operands}];
    if (id == 0) id = bound_++;
    operands[0] = id;
    if (declared_.insert(id).second) Append(output_, op, operands);
    return id;
  }

  Id TypeOf(Id value) {
    const Instruction type = index_.TypeOf(value);
    const Instruction image = OpenImageOf(value);
    if (!image || !formats_.contains(value)) return type[1];
    Words operands(image.From(2).begin(), image.From(2).end());
    operands[kFormatWord - 2] = formats_.at(value);
    const Id declared = Type(Op::OpTypeImage, operands);
    return type.op() == Op::OpTypePointer ? Type(Op::OpTypePointer, {type[2], declared}) : declared;
  }

  Id FunctionType(const Instruction& function) {
    Words operands{function[1]};
    for (const Id parameter : ParametersOf(function[2])) operands.push_back(TypeOf(parameter));
    return Type(Op::OpTypeFunction, operands);
  }

  /// Types cannot be declared among the functions, so this comes before the first.
  void DeclareTypesOfFunctions() {
    for (const Instruction& instruction : index_[Section::kFunctions]) {
      if (instruction.op() == Op::OpFunction) FunctionType(instruction);
      if (formats_.contains(instruction.result())) TypeOf(instruction.result());
    }
  }

  bool IsNeedless(const Instruction& instruction) const {
    return instruction.op() == Op::OpCapability &&
           (instruction[1] == Word(spv::Capability::StorageImageReadWithoutFormat) ||
            instruction[1] == Word(spv::Capability::StorageImageWriteWithoutFormat)) &&
           std::ranges::all_of(index_.instructions(), [&](const Instruction& access) {
             if (access.op() != Op::OpImageRead && access.op() != Op::OpImageWrite) return true;
             const Id image = access[access.op() == Op::OpImageRead ? 3 : 1];
             return !OpenImageOf(image) || formats_.contains(image);
           });
  }

  Words Rewrite() {
    for (const Instruction& type : index_[Section::kGlobals]) {
      if (type.op() != Op::OpTypeImage && type.op() != Op::OpTypePointer &&
          type.op() != Op::OpTypeFunction)
        continue;
      Words operands(type.From(1).begin(), type.From(1).end());
      operands[0] = 0;
      types_.emplace(std::pair(type.op(), std::move(operands)), type[1]);
    }
    output_.assign(module_.begin(), module_.begin() + kHeaderWords);
    Append(output_, Op::OpCapability, {Word(spv::Capability::StorageImageExtendedFormats)});
    bool is_in_functions = false;
    for (const Instruction& instruction : index_.instructions()) {
      const bool is_function = instruction.op() == Op::OpFunction;
      if (is_function && !std::exchange(is_in_functions, true)) DeclareTypesOfFunctions();
      const Id result = instruction.result();
      if (IsNeedless(instruction) || (result != 0 && !declared_.insert(result).second)) continue;
      Words operands(instruction.From(1).begin(), instruction.From(1).end());
      if (formats_.contains(result)) operands.at(0) = TypeOf(result);
      if (is_function) operands.at(3) = FunctionType(instruction);
      Append(output_, instruction.op(), operands);
    }
    output_[kBoundWord] = bound_;
    return std::move(output_);
  }

  std::span<const uint32_t> module_;
  ModuleIndex index_;
  Id bound_;
  std::vector<Id> variables_;
  std::vector<Id> atomic_images_;
  std::unordered_map<Id, std::vector<Id>> links_;
  std::unordered_map<Id, uint32_t> formats_;  ///< By value.
  std::map<std::pair<Op, Words>, Id> types_;  ///< By their operands, with 0 for the id.
  std::unordered_set<Id> declared_;
  Words output_;
};

}  // namespace

const DeclaredFormat* FindFormat(uint32_t number) {
  using enum ChannelOrder;
  using enum ChannelType;
  static constexpr DeclaredFormat kFormats[] = {
      {""},
      {"rgba32f", {{kRgba, kFloat}}},
      {"rgba16f", {{kRgba, kHalf}}},
      {"r32f", {{kR, kFloat}}},
      {"rgba8", {{kRgba, kUnorm8}}},
      {"rgba8_snorm", {{kRgba, kSnorm8}}},
      {"rg32f", {{kRg, kFloat}}},
      {"rg16f", {{kRg, kHalf}}},
      {"r11f_g11f_b10f"},
      {"r16f", {{kR, kHalf}}},
      {"rgba16", {{kRgba, kUnorm16}}},
      {"rgb10_a2"},
      {"rg16", {{kRg, kUnorm16}}},
      {"rg8", {{kRg, kUnorm8}}},
      {"r16", {{kR, kUnorm16}}},
      {"r8", {{kR, kUnorm8}}},
      {"rgba16_snorm", {{kRgba, kSnorm16}}},
      {"rg16_snorm", {{kRg, kSnorm16}}},
      {"rg8_snorm", {{kRg, kSnorm8}}},
      {"r16_snorm", {{kR, kSnorm16}}},
      {"r8_snorm", {{kR, kSnorm8}}},
      {"rgba32i", {{kRgba, kSigned32}}},
      {"rgba16i", {{kRgba, kSigned16}}},
      {"rgba8i", {{kRgba, kSigned8}}},
      {"r32i", {{kR, kSigned32}}},
      {"rg32i", {{kRg, kSigned32}}},
      {"rg16i", {{kRg, kSigned16}}},
      {"rg8i", {{kRg, kSigned8}}},
      {"r16i", {{kR, kSigned16}}},
      {"r8i", {{kR, kSigned8}}},
      {"rgba32ui", {{kRgba, kUnsigned32}}},
      {"rgba16ui", {{kRgba, kUnsigned16}}},
      {"rgba8ui", {{kRgba, kUnsigned8}}},
      {"r32ui", {{kR, kUnsigned32}}},
      {"rgb10_a2ui"},
      {"rg32ui", {{kRg, kUnsigned32}}},
      {"rg16ui", {{kRg, kUnsigned16}}},
      {"rg8ui", {{kRg, kUnsigned8}}},
      {"r16ui", {{kR, kUnsigned16}}},
      {"r8ui", {{kR, kUnsigned8}}},
      {"r64ui"},
      {"r64i"},
  };
  static_assert(std::size(kFormats) == static_cast<size_t>(spv::ImageFormat::R64i) + 1);
  return number < std::size(kFormats) ? &kFormats[number] : nullptr;
}

Words DeclareImageFormats(std::span<const uint32_t> module, const FormatsByBinding& formats) {
  if (std::ranges::none_of(SplitModule(module), IsOpenImage)) return {module.begin(), module.end()};
  return FormatDeclarer(module).Declare(formats);
}

}  // namespace clprintf2vk::spirv
