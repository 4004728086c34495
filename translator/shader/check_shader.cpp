#include "translator/shader/check_shader.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "clprintf2vk/fail.h"
#include "translator/shader/checked_pointers.h"
#include "translator/shader/shared_memory_races.h"
#include "translator/spirv/classify.h"
#include "translator/spirv/features.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;
using spirv::Instruction;
using spirv::Section;
using spirv::Word;
using spv::Op;
using Races = SharedMemoryRaces;

/// What is assumed of shared variables whose size a specialization constant decides.
constexpr uint64_t kMostSharedBytes = 48 << 10;
constexpr uint64_t kSharedBytesOfNoDevice = 1 << 20;
/// Of a composite that is loaded or stored whole, only so many scalars are checked for races.
constexpr size_t kMaxCheckedScalars = 32;

bool IsChain(Op op) { return op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain; }

bool IsSubgroupOperation(Op op) {
  return op > Op::OpGroupNonUniformElect && op <= Op::OpGroupNonUniformQuadSwap;
}

bool IsSharedVariable(const Instruction& inst) {
  return inst.op() == Op::OpVariable && inst[3] == Word(spv::StorageClass::Workgroup);
}

class ShaderChecker {
 public:
  ShaderChecker(spirv::Editor& module, Kernel& kernel)
      : module_(module),
        index_(module),
        kernel_(kernel),
        generator_(module),
        code_(module),
        pointers_(index_, code_) {}

  void Run() {
    module_.Capability(spv::Capability::Int64);
    spirv::GrantCapabilities(std::array{spv::Capability::Int64}, kernel_.features);
    module_[Section::kFunctions].clear();
    faults_.emplace(generator_, kernel_);
    Survey();
    if (!starts_.empty()) races_.emplace(generator_, kernel_, *faults_, needs_);
    for (const Instruction& inst : index_[Section::kFunctions]) Copy(inst);
    spirv::Words& functions = module_[Section::kFunctions];
    functions.insert(functions.end(), code_.words().begin(), code_.words().end());
    generator_.WrapEntryPoint([&](Code& code, Id original) {
      if (races_) PlaceSharedVariables(code);
      code.Call(original);
    });
  }

 private:
  struct SharedVariable {
    uint32_t number = 0;  ///< In Kernel::checked_variables.
    Id start = 0;         ///< A private word with its offset among them all.
  };

  /// The uses of a vector that take some of its components.
  struct Swizzles {
    size_t mentions = 0;
    std::set<uint32_t> components;
  };

  bool IsScope(Id scope, spv::Scope wanted) const {
    return index_.ConstantValue(scope) == Word(wanted);
  }

  bool IsSubgroupMeeting(const Instruction& inst) const {
    return IsSubgroupOperation(inst.op()) ||
           (inst.op() == Op::OpControlBarrier && IsScope(inst[1], spv::Scope::Subgroup));
  }

  Id RootOf(Id pointer) const {
    for (Instruction inst = index_.Find(pointer);
         IsChain(inst.op()) && index_.PositionOf(inst[3]) < index_.PositionOf(pointer);
         inst = index_.Find(pointer))
      pointer = inst[3];
    return pointer;
  }

  void NoteScalars(const Instruction& type) {
    if (const uint32_t bytes = ScalarBytes(type)) {
      needs_.granule = std::min(needs_.granule, bytes);
    } else if (type.op() == Op::OpTypeStruct) {
      for (const Id member : type.From(2)) NoteScalars(index_.Definition(member));
    } else {
      has_open_size_ |= type.op() == Op::OpTypeArray && !index_.ConstantValue(type[3]);
      NoteScalars(index_.Definition(type[2]));
    }
  }

  void Survey() {
    for (const Instruction& global : index_[Section::kGlobals]) {
      if (!IsSharedVariable(global) || !std::ranges::binary_search(UsedVariables(), global[2]))
        continue;
      NoteScalars(index_.PointeeOf(global[2]));
      starts_[global[2]] = {static_cast<uint32_t>(kernel_.checked_variables.size()),
                            generator_.PrivateWord()};
      kernel_.checked_variables.push_back(
          {.name = std::string(index_.annotations().Name(global[2]))});
    }
    needs_.bytes = has_open_size_ ? kMostSharedBytes : kernel_.local_memory_size;
    bool follows_fence = false;
    for (const Instruction& inst : index_[Section::kFunctions]) {
      if (spirv::IsLine(inst.op())) continue;
      for (const Id word : inst.From(1)) ++mentions_[word];
      NoteSwizzle(inst);
      needs_.has_subgroup_meetings |= IsSubgroupMeeting(inst);
      if (spirv::IsAtomic(inst.op()))
        needs_.has_atomics |=
            starts_.contains(RootOf(inst[spirv::AtomicPointerPosition(inst.op())]));
      if (inst.op() == Op::OpAtomicCompareExchange) compared_.insert(RootOf(inst[3]));
      has_lone_fence_ |=
          follows_fence && inst.op() != Op::OpMemoryBarrier && inst.op() != Op::OpControlBarrier;
      follows_fence = inst.op() == Op::OpMemoryBarrier;
    }
  }

  void NoteSwizzle(const Instruction& inst) {
    if (inst.op() != Op::OpVectorShuffle && inst.op() != Op::OpCompositeExtract) return;
    const Instruction type = index_.TypeOf(inst[3]);
    if (type.op() != Op::OpTypeVector) return;
    const bool is_shuffle = inst.op() == Op::OpVectorShuffle;
    ++swizzles_[inst[3]].mentions;
    if (is_shuffle) ++swizzles_[inst[4]].mentions;
    for (const uint32_t component : inst.From(is_shuffle ? 5 : 4)) {
      const bool is_first = component < type[3];
      swizzles_[inst[is_first ? 3 : 4]].components.insert(is_first ? component
                                                                   : component - type[3]);
    }
  }

  /// A swizzle loads the whole vector, and reads only what it names.
  bool IsComponentUsed(Id loaded, uint32_t component) const {
    const auto swizzle = swizzles_.find(loaded);
    return swizzle == swizzles_.end() || swizzle->second.mentions + 1 != mentions_.at(loaded) ||
           swizzle->second.components.contains(component);
  }

  const std::vector<Id>& UsedVariables() {
    if (!used_variables_.empty()) return used_variables_;
    for (const Id function : index_.CallTree(index_[Section::kEntryPoints][0][2])) {
      const std::vector<Id>& variables = index_.SummaryOf(function).variables;
      used_variables_.insert(used_variables_.end(), variables.begin(), variables.end());
    }
    std::ranges::sort(used_variables_);
    return used_variables_;
  }

  void PlaceSharedVariables(Code& code) {
    const CheckedPointers sizes(index_, code);
    CodeValue end = code.Number(0);
    for (const auto& [id, variable] : starts_) {
      code.Store(variable.start, end.id);
      end = end + sizes.SizeOf(index_.PointeeOf(id));
    }
    races_->AtEntry(code);
  }

  void Copy(const Instruction& inst) {
    const Op op = inst.op();
    if (const std::optional<SourceLocation> location = index_.LocationSetBy(inst))
      location_ = *location;
    if (IsChain(op)) return pointers_.AppendChain(inst);
    if (op == Op::OpCopyObject && index_.TypeOf(inst[2]).op() == Op::OpTypePointer)
      pointers_.NoteCopy(inst[2], inst[3]);
    if (op == Op::OpLoad) CheckAccess(inst[3], Races::kRead, inst[2]);
    if (op == Op::OpStore) CheckAccess(inst[1], Races::kWrite, inst[2]);
    if (spirv::IsAtomic(op))
      CheckAccess(inst[spirv::AtomicPointerPosition(op)],
                  op == Op::OpAtomicLoad ? Races::kAtomicRead : Races::kAtomicWrite);
    code_.words().insert(code_.words().end(), inst.words().begin(), inst.words().end());
    if (!races_) return;
    if (IsSubgroupMeeting(inst)) {
      races_->PassSubgroupMeeting(code_);
    } else if (op == Op::OpControlBarrier) {
      races_->PassBarrier(code_);
    } else if (MayAcquire(inst)) {
      races_->Acquire(code_);
    }
  }

  bool MayAcquire(const Instruction& inst) {
    using Semantics = spv::MemorySemanticsMask;
    constexpr uint32_t kAcquires = Word(Semantics::Acquire) | Word(Semantics::AcquireRelease) |
                                   Word(Semantics::SequentiallyConsistent);
    if (!spirv::IsAtomic(inst.op()) || inst.op() == Op::OpAtomicStore || mentions_[inst[2]] == 1)
      return false;
    return has_lone_fence_ || (index_.ConstantValue(inst[5]).value_or(kAcquires) & kAcquires) != 0;
  }

  /// `value` is what a plain access loads or stores.
  void CheckAccess(Id id, Races::Kind kind, Id value = 0) {
    using Kind = CheckedPlace::Kind;
    const CheckedPointer pointer = pointers_.Of(id);
    if (const auto& stray = pointer.stray) {
      const bool reads = kind == Races::kRead || kind == Races::kAtomicRead;
      const uint32_t place =
          faults_->AddPlace({.kind = reads ? Kind::kIndexRead : Kind::kIndexWrite,
                             .location = location_,
                             .name = pointer.name});
      const CodeValue none = code_.Number(0);
      faults_->ReportIf(code_, stray->has_failed,
                        {code_.Number(place), {stray->index, stray->length}, none, {none, none}});
    }
    if (!pointer.offset || !starts_.contains(pointer.root)) return;
    scalars_left_ = kMaxCheckedScalars;
    CodeValue offset = *pointer.offset;
    CheckScalars(pointer, kind, index_.PointeeOf(id), value, offset);
  }

  /// Moves `offset` past them.
  void CheckScalars(const CheckedPointer& pointer, Races::Kind kind, const Instruction& type,
                    Id value, CodeValue& offset) {
    if (const uint32_t bytes = ScalarBytes(type)) {
      CheckScalar(pointer, kind, type, value, offset);
      offset = offset + bytes;
      --scalars_left_;
      return;
    }
    const bool is_struct = type.op() == Op::OpTypeStruct;
    const std::optional<uint64_t> count = is_struct ? type.size() - 2
                                          : type.op() == Op::OpTypeArray
                                              ? index_.ConstantValue(type[3])
                                              : type[3];
    if (!count) scalars_left_ = 0;
    for (uint32_t i = 0; scalars_left_ != 0 && i < *count; ++i) {
      const Id part = type[is_struct ? 2 + i : 2];
      if (kind == Races::kRead && !IsComponentUsed(value, i)) {
        offset = offset + pointers_.SizeOf(index_.Definition(part));
        continue;
      }
      CheckScalars(
          pointer, kind, index_.Definition(part),
          kind == Races::kWrite ? code_.Value(Op::OpCompositeExtract, part, {value, i}) : 0,
          offset);
    }
  }

  void CheckScalar(const CheckedPointer& pointer, Races::Kind kind, const Instruction& type,
                   Id value, CodeValue offset) {
    using Kind = CheckedPlace::Kind;
    const Kind named = kind == Races::kRead    ? Kind::kRead
                       : kind == Races::kWrite ? Kind::kWrite
                                               : Kind::kAtomic;
    const auto [place, is_new] =
        race_places_.try_emplace({named, location_.file, location_.line, ScalarBytes(type)});
    if (is_new) place->second = faults_->AddPlace({named, location_, ScalarBytes(type)});
    // A compare-exchange loop starts from a plain load.
    if (kind == Races::kRead && compared_.contains(pointer.root)) kind = Races::kAtomicRead;
    if (pointer.stray) offset = pointer.stray->has_failed.Select(~0U, offset);
    const SharedVariable& variable = starts_.at(pointer.root);
    races_->Check(code_,
                  {kind, place->second, variable.number, code_.Load(variable.start), offset.id,
                   kind == Races::kWrite ? Digest(type, value) : code_.Constant(0)});
  }

  Id Digest(const Instruction& type, Id value) {
    if (type.op() == Op::OpTypeBool)
      return CodeValue{&code_, value, CodeValue::kBool}.Resize(32).id;
    const uint32_t bits = 8 * ScalarBytes(type);
    if (bits < 32) {
      // Arithmetic on narrow types may not be available, and conversions are.
      if (type.op() == Op::OpTypeInt) return code_.Uint(Op::OpUConvert, {value});
      return code_.Uint(Op::OpBitcast, {code_.Value(Op::OpFConvert, module_.FloatType(), {value})});
    }
    const Id wanted = code_.Type(bits);
    const CodeValue whole{
        &code_, type[1] == wanted ? value : code_.Value(Op::OpBitcast, wanted, {value}), bits};
    return bits == 32 ? whole.id : (whole + (whole >> 32) * 0x9E3779B1).Resize(32).id;
  }

  spirv::Editor& module_;
  const ShaderModule index_;
  Kernel& kernel_;
  spirv::Generator generator_;
  Code code_;
  CheckedPointers pointers_;
  std::optional<ShaderFaults> faults_;
  std::optional<Races> races_;

  std::vector<Id> used_variables_;
  std::map<Id, SharedVariable> starts_;
  Races::Needs needs_;
  bool has_open_size_ = false;
  bool has_lone_fence_ = false;  ///< One that is not just ahead of a barrier.
  std::set<Id> compared_;        ///< The variables that a compare-exchange reaches.
  /// A literal that equals an id counts too.
  std::unordered_map<Id, size_t> mentions_;
  std::unordered_map<Id, Swizzles> swizzles_;

  SourceLocation location_;
  size_t scalars_left_ = 0;
  std::map<std::tuple<CheckedPlace::Kind, std::string, uint32_t, uint32_t>, uint32_t> race_places_;
};

}  // namespace

void CheckShader(spirv::Editor& module, Reflection& reflection) {
  if (reflection.kernels.size() != 1) {
    Fail(ErrorCode::kInvalidArgument,
         "shaders are checked one at a time\n  note: choose one with --entry");
  }
  if (reflection.kernels.front().local_memory_size > kSharedBytesOfNoDevice)
    Fail(ErrorCode::kLimitExceeded, "the shader's shared variables are too large for any device");
  ShaderChecker(module, reflection.kernels.front()).Run();
  reflection.checked_all = true;
}

}  // namespace clprintf2vk
