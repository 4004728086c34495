#include "translator/shader/mark_shader_prints.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "translator/shader/check_shader.h"
#include "translator/shader/prepare_shader.h"
#include "translator/shader/reflect_shader.h"
#include "translator/shader/shader_call.h"
#include "translator/spirv/marker.h"
#include "translator/spirv/pruner.h"

namespace clprintf2vk {
namespace {

using spirv::Append;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spirv::Words;
using spv::Op;

constexpr size_t kMaxEntryPoints = 1024;

/// Removes every DebugPrintf and the strings that only they use, because old layers parse the whole
/// module again for each message.
void RemoveDebugPrintf(const spirv::ModuleIndex& module, spirv::Pruner& pruner) {
  constexpr size_t kFirstOperand = 5;
  std::unordered_set<Id> printed;
  std::unordered_set<Id> used_elsewhere;
  for (const Instruction& inst : module.instructions()) {
    if (inst.op() == Op::OpLine) used_elsewhere.insert(inst[1]);
    if (inst.op() == Op::OpSource && inst.size() > 3) used_elsewhere.insert(inst[3]);
    if (inst.op() != Op::OpExtInst) continue;
    const bool prints = module.SetOf(inst) == spirv::kDebugPrintfSet;
    if (prints) pruner.RemoveDefinition(inst[2]);
    for (const Id id : inst.From(kFirstOperand)) {
      if (module.Find(id).op() == Op::OpString) (prints ? printed : used_elsewhere).insert(id);
    }
  }
  for (const Id string : printed) {
    if (!used_elsewhere.contains(string)) pruner.RemoveDefinition(string);
  }
}

class ShaderMarker {
 public:
  ShaderMarker(spirv::Editor& module, const TranslateOptions& options, Translation& result)
      : module_(module), index_(module), strings_(index_), options_(options), result_(result) {}

  void Mark() {
    if (index_[Section::kEntryPoints].size() > kMaxEntryPoints) {
      Fail(ErrorCode::kLimitExceeded, "the module has more than the limit of {} entry points",
           kMaxEntryPoints);
    }
    for (const Instruction& entry_point : index_[Section::kEntryPoints]) {
      if (!options_.entry.empty() && entry_point.String(3) != options_.entry) continue;
      try {
        Accept(entry_point);
      } catch (const Error& error) {
        result_.reflection.refused.push_back({std::string(entry_point.String(3)), error.what()});
      }
    }
    if (accepted_.empty()) FailWithoutKernels();
    result_.reflection.spec_constants = ReflectSpecConstants(index_);

    RewriteFunctions();
    RewriteEntryPoints();
    RemoveLeftovers();
  }

 private:
  [[noreturn]] void FailWithoutKernels() const {
    const std::vector<RefusedKernel>& refused = result_.reflection.refused;
    if (!refused.empty())
      Fail(ErrorCode::kUnsupported, "shader '{}': {}", refused[0].name, refused[0].reason);
    if (!options_.entry.empty())
      Fail(ErrorCode::kInvalidArgument, "the module has no entry point named '{}'", options_.entry);
    Fail(ErrorCode::kInvalidModule, "the module has no entry point");
  }

  void Accept(const Instruction& entry_point) {
    if (entry_point[1] != Word(spv::ExecutionModel::GLCompute))
      Fail(ErrorCode::kUnsupported, "it is not a compute shader");
    const std::vector<Id> functions = index_.CallTree(entry_point[2]);
    Kernel kernel = ReflectEntryPoint(index_, entry_point, functions);
    for (const Id function : functions) {
      if (!owners_.contains(function)) ReadCalls(function);
    }
    for (const Id function : functions) owners_.try_emplace(function, kernel.name);
    result_.reflection.kernels.push_back(std::move(kernel));
    accepted_.push_back(entry_point);
  }

  void ReadCalls(Id function) {
    SourceLocation location;
    for (const Instruction& instruction : index_[index_.Function(function)]) {
      if (const std::optional<SourceLocation> line = index_.LocationSetBy(instruction))
        location = *line;
      if (!PrintDialect(index_, instruction)) continue;
      try {
        ShaderCall& call = calls_[instruction[2]] = ReadShaderCall(index_, strings_, instruction);
        call.site.location = location;
      } catch (const Error& error) {
        Fail(error.code(), "{}{}", Prefix(location), error.what());
      }
    }
  }

  static std::string Prefix(const SourceLocation& location) {
    return location.file.empty() ? "" : fmt::format("{}:{}: ", location.file, location.line);
  }

  void RewriteFunctions() {
    // A literal that equals a call's id counts as a use, which only costs a load.
    std::unordered_map<Id, size_t> mentions;
    for (const Id word : module_[Section::kFunctions]) {
      if (calls_.contains(word)) ++mentions[word];
    }
    spirv::Code code(module_);
    auto owner = owners_.end();
    for (const Instruction& instruction : index_[Section::kFunctions]) {
      if (instruction.op() == Op::OpFunction) owner = owners_.find(instruction[2]);
      if (instruction.op() == Op::OpFunctionEnd) owner = owners_.end();
      const std::optional<PrintSite::Dialect> dialect =
          owner == owners_.end() ? std::nullopt : PrintDialect(index_, instruction);
      if (dialect) EmitRecord(instruction, owner->second, mentions[instruction[2]] > 1, code);
      // DebugPrintf stays for RemoveDebugPrintf, which takes its format away too.
      if (dialect != PrintSite::Dialect::kC)
        Append(code.words(), instruction.op(), instruction.From(1));
    }
    module_[Section::kFunctions] = std::move(code.words());
  }

  void EmitRecord(const Instruction& print, const std::string& kernel, bool result_is_used,
                  spirv::Code& code) {
    ShaderCall& call = calls_.at(print[2]);
    std::vector<PrintSite>& sites = result_.reflection.sites;
    const Id zero = module_.Uint(0);
    const bool is_c = call.site.dialect == PrintSite::Dialect::kC;
    const Id status = is_c && result_is_used ? StatusVariable() : 0;
    const Words fixed = EmitRecordWords(index_, call, code);
    if (status != 0) code.Store(status, zero);
    spirv::AppendRecordMarker(
        module_, code.words(),
        {.site = static_cast<uint32_t>(sites.size()), .status = status, .fixed = fixed});
    if (is_c) {
      const Id value = status != 0 ? code.Load(status) : zero;
      code.Effect(print[1] == code.Type(32) ? Op::OpCopyObject : Op::OpBitcast,
                  {print[1], print[2], value});
    }

    for (const std::string& warning : call.warnings) {
      std::string text =
          fmt::format("shader '{}': {}{}", kernel, Prefix(call.site.location), warning);
      if (warned_.insert(text).second) result_.warnings.push_back(std::move(text));
    }
    call.site.kernel = kernel;
    sites.push_back(std::move(call.site));
  }

  Id StatusVariable() {
    if (status_ == 0) {
      const Id type = module_.PointerType(spv::StorageClass::Private, module_.UintType());
      status_ = module_.NewId();
      Append(module_[Section::kGlobals], Op::OpVariable,
             {type, status_, Word(spv::StorageClass::Private)});
    }
    return status_;
  }

  void RewriteEntryPoints() {
    Words entry_points;
    for (const Instruction& entry_point : accepted_) {
      Words operands(entry_point.words().begin() + 1, entry_point.words().end());
      if (status_ != 0 && module_.version() >= spirv::kFullInterfaceVersion)
        operands.push_back(status_);
      Append(entry_points, Op::OpEntryPoint, operands);
    }
    module_[Section::kEntryPoints] = std::move(entry_points);
  }

  /// Unused declarations stay, because they are part of the interface that the author wrote.
  void RemoveLeftovers() {
    const spirv::ModuleIndex marked(module_);
    spirv::Pruner pruner(marked);
    RemoveDebugPrintf(marked, pruner);
    RemoveRelaxedDebugInfo(marked, pruner);
    for (const Id pointer : strings_.Pointers()) pruner.RemoveDefinition(pointer);
    pruner.RemoveIf([&](const Instruction& inst) {
      if (inst.op() == Op::OpFunction) return !owners_.contains(inst[2]);
      return inst.op() == Op::OpExtInstImport && inst.String(2) == "OpenCL.std";
    });
    module_ = spirv::Editor(pruner.Assemble());
  }

  spirv::Editor& module_;
  const ShaderModule index_;
  const ShaderStrings strings_;
  const TranslateOptions& options_;
  Translation& result_;
  std::vector<Instruction> accepted_;
  std::unordered_map<Id, std::string> owners_;  ///< The first accepted shader to reach a function.
  std::unordered_map<Id, ShaderCall> calls_;
  std::set<std::string> warned_;
  Id status_ = 0;
};

}  // namespace

bool CanMarkInPlace(const spirv::Editor& module) {
  for (const Instruction& capability : spirv::SplitInstructions(module[Section::kCapabilities])) {
    if (capability[1] == Word(spv::Capability::Kernel)) return false;
  }
  if (module.FindImport("OpenCL.std") == 0) return true;

  const ShaderModule index(module);
  const ShaderStrings strings(index);
  const auto is_string = [&](Id id) { return strings.IsPointer(id); };
  const auto points_into_memory = [&](Id id) {
    const Instruction type = index.TypeOf(id);
    return type.op() == Op::OpTypePointer && !is_string(id) &&
           type[2] != Word(spv::StorageClass::PhysicalStorageBuffer);
  };
  return std::ranges::all_of(index[Section::kFunctions], [&](const Instruction& instruction) {
    if (index.SetOf(instruction) != "OpenCL.std") {
      return is_string(instruction.result()) ||
             std::ranges::none_of(PointerOperands(instruction), is_string);
    }
    return PrintDialect(index, instruction) && is_string(instruction[5]) &&
           std::ranges::none_of(instruction.From(6), points_into_memory);
  });
}

void MarkShaderPrints(spirv::Editor& module, const TranslateOptions& options, Translation& result) {
  if (module.FindImport(kMarkerSet) != 0) {
    Fail(
        ErrorCode::kInvalidModule,
        "the module was translated before, but its reflection is missing\n  note: use the original "
        "module");
  }
  PrepareShader(module, options);
  ShaderMarker(module, options, result).Mark();
  if (options.check_all) CheckShader(module, result.reflection);
}

}  // namespace clprintf2vk
