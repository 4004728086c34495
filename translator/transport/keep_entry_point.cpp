#include "translator/transport/keep_entry_point.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "translator/error.h"
#include "translator/printf/add_readable_prints.h"
#include "translator/printf/record.h"
#include "translator/spirv/editor.h"
#include "translator/spirv/features.h"

namespace clprintf2vk {
namespace {

using spirv::Id;
using spirv::Instruction;
using spirv::Words;
using spv::Op;

/// The ids that each instruction of a module uses, which only the grammar can tell from literals.
class UsedIds {
 public:
  explicit UsedIds(std::span<const uint32_t> module) {
    const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(
        spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
    spv_diagnostic raw = nullptr;
    const spv_result_t result =
        spvBinaryParse(context.get(), this, module.data(), module.size(), nullptr, Add, &raw);
    const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> diagnostic(
        raw, spvDiagnosticDestroy);
    if (result != SPV_SUCCESS) Fail("malformed module: {}", raw ? raw->error : "it does not parse");
  }

  std::span<const Id> operator[](size_t instruction) const {
    return {ids_.data() + starts_[instruction], ids_.data() + starts_[instruction + 1]};
  }

 private:
  static spv_result_t Add(void* user, const spv_parsed_instruction_t* instruction) {
    auto& self = *static_cast<UsedIds*>(user);
    for (const auto& operand : std::span(instruction->operands, instruction->num_operands)) {
      if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_TYPE_ID ||
          operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
          operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID) {
        self.ids_.push_back(instruction->words[operand.offset]);
      }
    }
    self.starts_.push_back(self.ids_.size());
    return SPV_SUCCESS;
  }

  std::vector<Id> ids_;
  std::vector<size_t> starts_{0};
};

class Pruner {
 public:
  Pruner(std::span<const uint32_t> module, const Kernel& kernel)
      : module_(module),
        kernel_(kernel),
        instructions_(spirv::SplitModule(module)),
        uses_(module),
        definitions_(module[3]),
        live_(module[3]),
        foreign_set_(module[3]) {}

  Words Run() {
    FindDefinitions();
    FindRoots();
    while (!pending_.empty()) {
      const Range range = definitions_[pending_.back()];
      pending_.pop_back();
      for (size_t i = range.begin; i < range.end; ++i) Visit(i);
    }
    Words result(module_.begin(), module_.begin() + spirv::kHeaderWords);
    bool in_live_function = false;
    for (const Instruction& instruction : instructions_) {
      if (instruction.op() == Op::OpFunction) in_live_function = IsLive(instruction.result());
      if (instruction.words().data() == entry_point_.words().data()) {
        AppendEntryPoint(result);
      } else if (!IsDebugInformation(instruction) && (in_live_function || Keeps(instruction))) {
        result.insert(result.end(), instruction.words().begin(), instruction.words().end());
      }
      if (instruction.op() == Op::OpFunctionEnd) in_live_function = false;
    }
    return result;
  }

 private:
  /// The instructions that come with an id: one, or a whole function.
  struct Range {
    size_t begin = 0;
    size_t end = 0;
  };

  void FindDefinitions() {
    Id function = 0;
    for (size_t i = 0; i < instructions_.size(); ++i) {
      const Instruction& instruction = instructions_[i];
      if (instruction.op() == Op::OpFunction) function = instruction.result();
      if (instruction.op() == Op::OpExtInstImport) {
        const std::string_view name = instruction.String(2);
        foreign_set_[instruction.result()] = name.starts_with("NonSemantic.") && name != kMarkerSet;
      }
      if (const Id result = instruction.result();
          result != 0 && (!function || result == function)) {
        definitions_[result] = {i, i + 1};
      }
      if (instruction.op() == Op::OpFunctionEnd) {
        definitions_[std::exchange(function, 0)].end = i + 1;
      }
    }
  }

  void FindRoots() {
    for (size_t i = 0; i < instructions_.size(); ++i) {
      const Instruction& instruction = instructions_[i];
      switch (instruction.op()) {
        case Op::OpEntryPoint:
          if (instruction[1] == spirv::Word(spv::ExecutionModel::GLCompute) &&
              instruction.String(3) == kernel_.name) {
            entry_point_ = instruction;
            MarkLive(instruction[2]);
          }
          break;
        case Op::OpExecutionModeId:
          if (entry_point_ && instruction[1] == entry_point_[2]) Visit(i);
          break;
        case Op::OpDecorate:
          if (instruction[2] == spirv::Word(spv::Decoration::BuiltIn) &&
              instruction[3] == spirv::Word(spv::BuiltIn::WorkgroupSize)) {
            Visit(i);
          }
          break;
        case Op::OpDecorateId:
          for (const Id id : uses_[i].subspan(1)) MarkLive(id);
          break;
        case Op::OpGroupDecorate:
        case Op::OpGroupMemberDecorate: Visit(i); break;
        default: break;
      }
    }
    if (!entry_point_) Fail("the module has no entry point named '{}'", kernel_.name);
  }

  void Visit(size_t index) {
    const Instruction& instruction = instructions_[index];
    if (IsDebugInformation(instruction)) return;
    if (instruction.op() == Op::OpTypeFloat) float_widths_.insert(instruction[2]);
    MarkLive(instruction.result());
    for (const Id id : uses_[index]) MarkLive(id);
  }

  void MarkLive(Id id) {
    if (id >= live_.size() || live_[id]) return;
    live_[id] = true;
    pending_.push_back(id);
  }

  bool IsLive(Id id) const { return id != 0 && id < live_.size() && live_[id]; }

  bool IsDebugInformation(const Instruction& instruction) const {
    if (instruction.op() == Op::OpLine || instruction.op() == Op::OpNoLine) return true;
    return instruction.op() == Op::OpExtInst && instruction[3] < foreign_set_.size() &&
           foreign_set_[instruction[3]];
  }

  bool Keeps(const Instruction& instruction) const {
    switch (instruction.op()) {
      case Op::OpCapability: return Needs(static_cast<spv::Capability>(instruction[1]));
      case Op::OpExtension:
      case Op::OpMemoryModel:
      case Op::OpGroupDecorate:
      case Op::OpGroupMemberDecorate: return true;
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
        if (instruction[2] == spirv::Word(spv::ExecutionMode::SignedZeroInfNanPreserve) &&
            !float_widths_.contains(instruction[3])) {
          return false;
        }
        return instruction[1] == entry_point_[2];
      case Op::OpDecorate:
      case Op::OpDecorateId:
      case Op::OpDecorateString:
      case Op::OpMemberDecorate:
      case Op::OpMemberDecorateString:
      case Op::OpTypeForwardPointer: return IsLive(instruction[1]);
      default: return IsLive(instruction.result());
    }
  }

  bool Needs(spv::Capability capability) const {
    if (capability == spv::Capability::Float64) return float_widths_.contains(64);
    if (kernel_.is_shader) return true;
    return std::ranges::all_of(spirv::RequiredFeatures({&capability, 1}), [&](const auto& feature) {
      return std::ranges::find(kernel_.features, feature) != kernel_.features.end();
    });
  }

  void AppendEntryPoint(Words& result) const {
    Words operands{entry_point_[1], entry_point_[2]};
    spirv::AppendString(operands, kernel_.name);
    for (const Id id : entry_point_.From(operands.size() + 1)) {
      if (IsLive(id)) operands.push_back(id);
    }
    spirv::Append(result, Op::OpEntryPoint, operands);
  }

  std::span<const uint32_t> module_;
  const Kernel& kernel_;
  std::vector<Instruction> instructions_;
  UsedIds uses_;
  std::vector<Range> definitions_;
  std::vector<bool> live_;
  std::vector<bool> foreign_set_;
  std::vector<Id> pending_;
  std::set<uint32_t> float_widths_;
  Instruction entry_point_;
};

}  // namespace

Words KeepEntryPoint(std::span<const uint32_t> module, const Kernel& kernel) {
  spirv::Editor editor(module);
  RemoveReadablePrints(editor);
  const Words words = editor.Assemble();
  return Pruner(words, kernel).Run();
}

}  // namespace clprintf2vk
