#include "translator/reader/module_reader.h"

#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <algorithm>
#include <bit>

#include "clprintf2vk/fail.h"
#include "translator/ir/fold.h"
#include "translator/reader/cuda.h"
#include "translator/reader/function_reader.h"
#include "translator/reader/unset_values.h"

namespace clprintf2vk::reader {
namespace {

using spv::Op;
using spv::StorageClass;

constexpr uint64_t kMaxInitializedBytes = uint64_t{256} << 20;
constexpr uint32_t kMaxAlignment = 4096;
constexpr uint32_t kMaxSpecId = 0xFFFF0000;

ir::Space SpaceOfVariable(StorageClass storage, bool is_constant) {
  switch (storage) {
    case StorageClass::Workgroup: return ir::Space::kLocal;
    case StorageClass::Function:
    case StorageClass::Private: return is_constant ? ir::Space::kGlobal : ir::Space::kPrivate;
    // Clang puts CUDA's string literals in Generic storage.
    case StorageClass::Generic:
    case StorageClass::UniformConstant:
    case StorageClass::CrossWorkgroup:
    case StorageClass::StorageBuffer:
    case StorageClass::Uniform:
    case StorageClass::DeviceOnlyINTEL:
    case StorageClass::HostOnlyINTEL: return ir::Space::kGlobal;
    default:
      Fail(ErrorCode::kUnsupported,
           "a variable in storage class {} is not supported in a kernel, or in a shader that "
           "builds its printf strings in memory",
           spirv::Word(storage));
  }
}

/// One instruction holds 65,532 at most. A longer table goes on in those that follow it.
std::vector<Id> ConstituentsOf(const SourceModule& source, const Instruction& composite) {
  std::vector<Id> parts(composite.From(3).begin(), composite.From(3).end());
  const std::span<const Instruction> all = source.instructions();
  for (const Instruction& next : all.subspan(&composite - all.data() + 1)) {
    if (next.op() != Op::OpConstantCompositeContinuedINTEL &&
        next.op() != Op::OpSpecConstantCompositeContinuedINTEL) {
      break;
    }
    parts.insert(parts.end(), next.From(1).begin(), next.From(1).end());
  }
  return parts;
}

}  // namespace

Id InitializerOf(const Instruction& variable) {
  const size_t position = variable.op() == Op::OpVariable ? 4 : 5;
  return variable.size() > position ? variable[position] : 0;
}

uint64_t LiteralOf(const Instruction& constant, size_t limb) {
  if (constant.op() != Op::OpConstant && constant.op() != Op::OpSpecConstant) {
    return constant.op() == Op::OpConstantTrue || constant.op() == Op::OpSpecConstantTrue ? 1 : 0;
  }
  const size_t low = 3 + 2 * limb;
  return constant[low] | (constant.size() > low + 1 ? uint64_t{constant[low + 1]} << 32 : 0);
}

ModuleReader::ModuleReader(std::span<const uint32_t> words, ir::Module& module,
                           DeviceLibrary* library)
    : source_(words),
      module_(module),
      library_(library),
      types_(source_, module, [this](Id id) { return Evaluate(id); }),
      hints_(source_),
      scratch_(module.NewFunction("constants")) {}

ir::Function* ModuleReader::FunctionOf(Id id, uint32_t call_location) {
  if (!functions_.contains(id)) {
    if (std::ranges::find(call_stack_, id, &Frame::function) != call_stack_.end()) {
      FailRecursion(id, call_location);
    }
    const NestingGuard guard(call_depth_, "calls");
    call_stack_.push_back({id, call_location});
    try {
      functions_.emplace(id, ReadFunction(*this, id));
    } catch (const Error&) {
      call_stack_.pop_back();
      throw;
    }
    call_stack_.pop_back();
  }
  NotePrivateVariables(private_variables_[id]);
  return functions_.at(id);
}

void ModuleReader::NotePrivateVariables(const std::set<Id>& variables) {
  if (call_stack_.empty() || variables.empty()) return;
  module_.Spend(variables.size() / 8);
  private_variables_[call_stack_.back().function].insert(variables.begin(), variables.end());
}

std::vector<ir::Variable*> ModuleReader::PrivateVariablesOf(Id function) {
  std::vector<ir::Variable*> variables;
  for (const Id id : private_variables_[function]) variables.push_back(VariableOf(id));
  return variables;
}

void ModuleReader::Commit() {
  uncommitted_variables_.clear();
  uncommitted_spec_constants_.clear();
}

void ModuleReader::RollBack() {
  functions_ = {};
  private_variables_ = {};
  // A type's size may be what froze a specialization constant.
  types_.Clear();
  for (const Id id : uncommitted_variables_) variables_.erase(id);
  for (const uint32_t id : uncommitted_spec_constants_) spec_constants_.at(id).frozen = false;
  Commit();
}

void ModuleReader::FailRecursion(Id id, uint32_t call_location) const {
  std::vector<Frame> cycle(std::ranges::find(call_stack_, id, &Frame::function), call_stack_.end());
  cycle.push_back({id, call_location});
  std::string message = "recursion is not supported, because Vulkan shaders have no call stack";
  for (size_t i = 1; i < cycle.size(); ++i) {
    message += fmt::format("\n  {}'{}' calls '{}'", module_.Where(cycle[i].call_location),
                           FunctionName(source_, cycle[i - 1].function),
                           FunctionName(source_, cycle[i].function));
  }
  throw LocatedError(ErrorCode::kUnsupported,
                     message + "\n  note: rewrite it as a loop over an explicit stack");
}

bool ModuleReader::is_optimized() {
  constexpr size_t kFlagsPosition = 12;
  const auto is_optimized_function = [&](const Instruction& inst) {
    if (inst.op() != Op::OpExtInst || inst.size() <= kFlagsPosition ||
        inst[4] != OpenCLDebugInfo100DebugFunction)
      return false;
    const std::string_view set = source_.Definition(inst[3]).String(2);
    if (set.find("DebugInfo") == std::string_view::npos && set != "SPIRV.debug") return false;
    const uint32_t flags =
        set.starts_with("NonSemantic.") ? Evaluate(inst[kFlagsPosition]) : inst[kFlagsPosition];
    return (flags & OpenCLDebugInfo100FlagIsOptimized) != 0;
  };
  if (!is_optimized_)
    is_optimized_ = std::ranges::any_of(source_.instructions(), is_optimized_function);
  return *is_optimized_;
}

ir::Variable ModuleReader::DescribeVariable(const Instruction& inst, ir::Space space) {
  const Type& type =
      inst.op() == Op::OpVariable ? types_.PointeeOf(types_.Get(inst[1])) : types_.Get(inst[4]);
  uint32_t align = type.align;
  if (const Instruction* stated = source_.Decoration(inst[2], spv::Decoration::Alignment)) {
    align = std::max(align, std::bit_floor((*stated)[3]));
  }
  return {.name = std::string(source_.Name(inst[2])),
          .space = space,
          .size = type.size,
          .align = std::min(align, kMaxAlignment),
          .has_vectors = module_.tracks_unset && HasVectors(source_, type)};
}

ir::Variable* ModuleReader::VariableOf(Id id) {
  if (const auto known = variables_.find(id); known != variables_.end()) {
    if (known->second->outlives_call) NotePrivateVariables({id});
    return known->second;
  }
  const Instruction& inst = source_.Definition(id);
  const auto storage = static_cast<StorageClass>(inst[3]);
  const Id initializer = InitializerOf(inst);
  const bool is_constant = storage == StorageClass::UniformConstant ||
                           source_.Decoration(id, spv::Decoration::Constant) != nullptr;
  ir::Variable model = DescribeVariable(inst, SpaceOfVariable(storage, is_constant));
  if (module_.is_cuda && model.space == ir::Space::kLocal)
    model.name = PlainVariableName(model.name);
  const Instruction* linkage = source_.Decoration(id, spv::Decoration::LinkageAttributes);
  if (linkage != nullptr && linkage->words().back() == spirv::Word(spv::LinkageType::Import)) {
    if (model.space != ir::Space::kLocal) {
      Fail(ErrorCode::kUnsupported,
           "unresolved import: the variable '{}' is not defined in this module\n"
           "  note: name the module that defines it too",
           linkage->String(3));
    }
    model.is_extern_shared = true;
  }
  model.is_constant = is_constant && model.space == ir::Space::kGlobal;
  if (storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform) {
    if (!source_.is_shader())
      Fail(ErrorCode::kInvalidModule, "malformed module: a kernel has a shader's buffer");
    const auto value = [&](spv::Decoration decoration) {
      const Instruction* found = source_.Decoration(id, decoration);
      return found != nullptr ? (*found)[3] : 0;
    };
    const Id block = types_.Get(inst[1]).pointee;
    model.is_volatile = source_.IsVolatileBuffer(id, block);
    const bool is_old_style_buffer =
        source_.Decoration(block, spv::Decoration::BufferBlock) != nullptr;
    using Kind = ir::Variable::Descriptor::Kind;
    const bool is_uniform = storage == StorageClass::Uniform && !is_old_style_buffer;
    model.descriptor = {value(spv::Decoration::DescriptorSet), value(spv::Decoration::Binding),
                        is_uniform ? Kind::kUniform : Kind::kStorage};
    model.is_constant = false;
    model.element_size = 4;
  }
  model.outlives_call = model.space == ir::Space::kPrivate;
  ir::Variable* variable = variables_[id] = module_.NewVariable(std::move(model));
  uncommitted_variables_.push_back(id);
  if (variable->outlives_call) NotePrivateVariables({id});
  if (initializer != 0) Initialize(variable, initializer, id);
  return variable;
}

ir::Variable* ModuleReader::VariableHolding(Id id) {
  const Type& type = types_.Get(source_.Definition(id).type());
  ir::Variable* variable = module_.NewVariable(
      {.space = ir::Space::kGlobal, .size = type.size, .align = 16, .is_constant = true});
  Initialize(variable, id, 0);
  return variable;
}

// Initializers may point at each other in long chains and in cycles, so the outermost call works
// through a list instead of recursing.
void ModuleReader::Initialize(ir::Variable* variable, Id initializer, Id owner) {
  pending_.push_back({variable, initializer, owner});
  if (pending_.size() > 1) return;
  try {
    for (size_t done = 0; done != pending_.size();) {
      const PendingInitializer next = pending_[done++];
      WriteConstant(next.variable, 0, next.initializer);
    }
  } catch (const Error&) {
    for (const PendingInitializer& unfinished : pending_) variables_.erase(unfinished.owner);
    pending_.clear();
    throw;
  }
  pending_.clear();
}

void ModuleReader::WriteConstant(ir::Variable* variable, uint64_t offset, Id id) {
  const NestingGuard guard(constant_depth_, "constants");
  module_.Spend(1);
  const Instruction& inst = source_.Definition(id);
  if (inst.op() == Op::OpConstantNull || inst.op() == Op::OpUndef) return;
  const Type& type = types_.Get(inst[1]);
  if (!ir::StaticAddress{variable, offset}.Holds(type.size)) {
    Fail(ErrorCode::kInvalidModule, "malformed module: the initializer of '{}' does not fit it",
         variable->name);
  }
  if (offset + type.size > kMaxInitializedBytes) {
    Fail(ErrorCode::kLimitExceeded, "the initializer of '{}' passes the limit of {} bytes",
         variable->name, kMaxInitializedBytes);
  }
  const size_t size_before = variable->initializer.size();
  if (inst.op() == Op::OpConstantComposite || inst.op() == Op::OpSpecConstantComposite) {
    const std::vector<Id> parts = ConstituentsOf(source_, inst);
    for (size_t i = 0; i < parts.size(); ++i) {
      WriteConstant(variable, offset + type.MemberAt(i).offset, parts[i]);
    }
    return;
  }
  if (inst.op() == Op::OpConstant && !type.is_composite() && !type.is_wide()) {
    ir::Inst literal{.immediate = LiteralOf(inst) & ir::Mask(type.bits)};
    ir::WriteInitializer({variable, offset}, &literal);
  } else {
    const ir::Values values = FoldConstant(*this, *scratch_, id);
    const std::vector<Scalar> scalars = ScalarsOf(type);
    for (size_t i = 0; i < scalars.size(); ++i) {
      if (!ir::WriteInitializer({variable, offset + scalars[i].offset}, values.at(i))) {
        Fail(ErrorCode::kUnsupported,
             "the initializer of '{}' is neither a number nor an address in global memory",
             variable->name);
      }
    }
  }
  module_.Spend((variable->initializer.size() - size_before) / 64);
}

uint64_t ModuleReader::Evaluate(Id id) {
  const ir::Values values = FoldConstant(*this, *scratch_, id);
  if (values.size() != 1 || !values[0]->is_constant()) {
    Fail(ErrorCode::kInvalidModule, "malformed module: id {} should be an integer constant", id);
  }
  return values[0]->immediate;
}

uint32_t ModuleReader::Location(Id file, uint32_t line) {
  if (line == 0 || is_library()) return 0;
  const auto [entry, is_new] = locations_.try_emplace({file, line}, 0);
  if (is_new) {
    module_.locations.push_back({std::string(source_.Definition(file).String(2)), line});
    module_.Spend(module_.locations.back().file.size() / 64);
    entry->second = static_cast<uint32_t>(module_.locations.size() - 1);
  }
  return entry->second;
}

void ModuleReader::DeclareSpecConstants(const std::map<uint32_t, uint64_t>& values) {
  for (const Id id : source_.spec_constants()) {
    const Instruction* decoration = source_.Decoration(id, spv::Decoration::SpecId);
    if (decoration == nullptr) continue;
    const Instruction& inst = source_.Definition(id);
    const Type& type = types_.Get(inst[1]);
    const uint32_t spec_id = (*decoration)[3];
    if (type.scalar_count != 1 || type.is_composite() || spec_id > kMaxSpecId) {
      Fail(ErrorCode::kUnsupported,
           "specialization constant {} is not a scalar of up to 64 bits with a usable id", spec_id);
    }
    const auto given = values.find(spec_id);
    const SpecConstant constant{
        .id = spec_id,
        .name = std::string(source_.Name(id)),
        .kind = type.kind == Type::Kind::kBool    ? ScalarKind::kBool
                : type.kind == Type::Kind::kFloat ? ScalarKind::kFloat
                                                  : ScalarKind::kInteger,
        .bits = type.bits,
        .value = (given != values.end() ? given->second : LiteralOf(inst)) & ir::Mask(type.bits)};
    if (spec_constants_.emplace(spec_id, constant).first->second.bits != type.bits) {
      Fail(ErrorCode::kInvalidModule,
           "malformed module: specialization id {} has two different types", spec_id);
    }
    module_.spec_defaults.emplace(spec_id, constant.value);
    module_.first_own_spec_id = std::max(module_.first_own_spec_id, spec_id + 1);
  }
}

SpecConstant* ModuleReader::SpecConstantOf(Id id) {
  const Instruction* decoration = source_.Decoration(id, spv::Decoration::SpecId);
  if (decoration == nullptr) return nullptr;
  const auto constant = spec_constants_.find((*decoration)[3]);
  if (constant == spec_constants_.end()) return nullptr;
  if (!constant->second.frozen) uncommitted_spec_constants_.insert(constant->first);
  return &constant->second;
}

std::vector<SpecConstant> ModuleReader::spec_constants() const {
  std::vector<SpecConstant> constants;
  constants.reserve(spec_constants_.size());
  for (const auto& [id, constant] : spec_constants_) constants.push_back(constant);
  return constants;
}

}  // namespace clprintf2vk::reader
