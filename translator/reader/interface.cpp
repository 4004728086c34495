#include "clprintf2vk/interface.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "translator/ir/launch.h"
#include "translator/reader/device_library.h"
#include "translator/reader/kernel_reader.h"

namespace clprintf2vk {
namespace {

using reader::SourceModule;
using spirv::Id;
using spirv::Instruction;
using spirv::Word;
using spv::Op;

bool IsVariable(const Instruction& inst) {
  return inst.op() == Op::OpVariable || inst.op() == spirv::kOpUntypedVariable;
}

bool IsImport(const SourceModule& source, Id id) {
  const Instruction* linkage = source.Decoration(id, spv::Decoration::LinkageAttributes);
  return linkage != nullptr && linkage->words().back() == Word(spv::LinkageType::Import);
}

bool IsWritableGlobal(const SourceModule& source, const Instruction& inst) {
  return IsVariable(inst) && inst[3] == Word(spv::StorageClass::CrossWorkgroup) &&
         source.Decoration(inst[2], spv::Decoration::Constant) == nullptr &&
         !IsImport(source, inst[2]);
}

/// Only reading a call tells whether an import is a built-in, but these prefixes leave no doubt.
bool MayBeUnresolved(const SourceModule& source, const Instruction& inst) {
  if ((inst.op() != Op::OpFunction && !IsVariable(inst)) || !IsImport(source, inst[2]))
    return false;
  const std::string_view name = source.LinkName(inst[2]);
  return !name.starts_with("__spirv_") && !name.starts_with("__clprintf2vk_");
}

/// Which functions, variables and constants name each other. A literal that looks like an id only
/// adds a use.
class Users {
 public:
  explicit Users(const SourceModule& source) : source_(source) {}

  /// `ids`, and all that lead to one of them.
  std::unordered_set<Id> Reaching(std::vector<Id> ids) {
    if (!ids.empty() && users_.empty()) Gather();
    std::unordered_set<Id> reaching(ids.begin(), ids.end());
    while (!ids.empty()) {
      const Id used = ids.back();
      ids.pop_back();
      for (const Id user : users_[used]) {
        if (reaching.insert(user).second) ids.push_back(user);
      }
    }
    return reaching;
  }

 private:
  void Gather() {
    users_.resize(source_.bound());
    Id function = 0;
    for (const Instruction& inst : source_.instructions()) {
      if (inst.op() == Op::OpFunction) function = inst[2];
      const bool holds_pointers = IsVariable(inst) || inst.op() == Op::OpConstantComposite ||
                                  inst.op() == Op::OpSpecConstantComposite ||
                                  inst.op() == Op::OpSpecConstantOp;
      if (inst.op() == Op::OpLine || (function == 0 && !holds_pointers)) continue;
      const Id user = function != 0 ? function : inst[2];
      for (const uint32_t word : inst.From(1)) {
        if (word < users_.size() && (users_[word].empty() || users_[word].back() != user))
          users_[word].push_back(user);
      }
    }
  }

  const SourceModule& source_;
  std::vector<std::vector<Id>> users_;
};

std::string DescribeVectorHint(uint32_t hint) {
  constexpr std::string_view kTypes[] = {"char", "short", "int", "long", "half", "float", "double"};
  const uint32_t type = hint & 0xFFFF;
  const uint32_t length = hint >> 16;
  if (type >= std::size(kTypes)) return "";
  return length > 1 ? fmt::format("{}{}", kTypes[type], length) : std::string(kTypes[type]);
}

void ReadDeclarations(reader::ModuleReader& module, Id function, KernelSignature& signature) {
  const SourceModule& source = module.source();
  signature.declarations =
      module.hints().Declarations(signature.kernel.name, signature.kernel.parameters.size());
  auto declaration = signature.declarations.begin();
  for (const Instruction& inst : source.Body(function)) {
    if (inst.op() != Op::OpFunctionParameter) continue;
    (declaration++)->is_constant =
        module.types().Get(inst[1]).storage == spv::StorageClass::UniformConstant;
  }
  if (const Instruction* mode = source.ExecutionMode(function, spv::ExecutionMode::LocalSizeHint))
    signature.local_size_hint = {(*mode)[3], (*mode)[4], (*mode)[5]};
  if (const Instruction* mode = source.ExecutionMode(function, spv::ExecutionMode::VecTypeHint))
    signature.vector_type_hint = DescribeVectorHint((*mode)[3]);
}

std::vector<uint32_t> Without(std::span<const uint32_t> module,
                              const std::function<bool(const Instruction&)>& is_dropped) {
  const std::vector<Instruction> instructions = spirv::SplitModule(module);
  std::vector<uint32_t> kept(module.begin(), module.begin() + spirv::kHeaderWords);
  for (const Instruction& inst : instructions) {
    if (!is_dropped(inst)) kept.insert(kept.end(), inst.words().begin(), inst.words().end());
  }
  return kept;
}

}  // namespace

ModuleInterface ReadInterface(std::span<const uint32_t> module) {
  ir::Module scratch;
  reader::DeviceLibrary library(scratch);
  reader::ModuleReader reader(module, scratch, &library);
  const SourceModule& source = reader.source();
  const auto is_opencl_model = [](const Instruction& inst) {
    return inst.op() == Op::OpMemoryModel && inst[2] == Word(spv::MemoryModel::OpenCL);
  };
  if (source.is_shader() || std::ranges::none_of(source.instructions(), is_opencl_model))
    Fail(ErrorCode::kInvalidModule,
         "the module is a shader, is already translated or is cut short");
  if (source.has_32_bit_addresses()) scratch.pointer_bits = 32;
  scratch.launch = &ir::KernelAbi();
  reader.DeclareSpecConstants({});

  ModuleInterface interface{.spec_constants = reader.spec_constants()};
  std::vector<Id> variables;
  std::vector<Id> imports;
  for (const Instruction& inst : source.instructions()) {
    if (MayBeUnresolved(source, inst)) imports.push_back(inst[2]);
    if (!IsWritableGlobal(source, inst)) continue;
    variables.push_back(inst[2]);
    try {
      interface.variable_bytes += reader.DescribeVariable(inst, ir::Space::kGlobal).size;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): only its users are refused for it.
    }
  }
  Users users(source);
  const std::unordered_set<Id> sharing = users.Reaching(std::move(variables));
  const std::unordered_set<Id> importing = users.Reaching(std::move(imports));

  for (const reader::EntryPoint& entry : source.entry_points()) {
    KernelSignature& signature = interface.kernels.emplace_back();
    signature.shares_variables = sharing.contains(entry.function);
    scratch.RenewAllowance();
    try {
      reader::ReadSignature(reader, entry, signature.kernel);
      ReadDeclarations(reader, entry.function, signature);
      if (importing.contains(entry.function)) reader.FunctionOf(entry.function);
      reader.Commit();
    } catch (const Error& error) {
      signature.refusal = error.what();
      signature.has_unresolved_import =
          signature.refusal.find("unresolved import") != std::string::npos;
      signature.declarations.resize(signature.kernel.parameters.size());
      reader.RollBack();
    }
  }
  return interface;
}

std::vector<uint32_t> FreezeSpecConstants(std::span<const uint32_t> module,
                                          const std::map<uint32_t, uint64_t>& values) {
  const SourceModule source(module);
  std::vector<uint32_t> words(module.begin(), module.end());
  for (const Id id : source.spec_constants()) {
    const Instruction* decoration = source.Decoration(id, spv::Decoration::SpecId);
    const auto given = decoration != nullptr ? values.find((*decoration)[3]) : values.end();
    if (given == values.end()) continue;
    const Instruction& constant = source.Definition(id);
    const std::span place = std::span(words).subspan(constant.words().data() - module.data());
    if (constant.op() != Op::OpSpecConstant) {
      place[0] = (place[0] & ~spv::OpCodeMask) |
                 Word(given->second != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse);
    }
    if (constant.size() > 3) place[3] = static_cast<uint32_t>(given->second);
    if (constant.size() > 4) place[4] = static_cast<uint32_t>(given->second >> 32);
  }
  // A specialization constant without an id is a plain one.
  return Without(words, [](const Instruction& inst) {
    return inst.op() == Op::OpDecorate && inst[2] == Word(spv::Decoration::SpecId);
  });
}

std::vector<uint32_t> KeepKernels(std::span<const uint32_t> module,
                                  const std::set<std::string_view>& names) {
  return Without(module, [&](const Instruction& inst) {
    return inst.op() == Op::OpEntryPoint && !names.contains(inst.String(3));
  });
}

}  // namespace clprintf2vk
