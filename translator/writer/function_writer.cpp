#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "translator/ir/half.h"
#include "translator/ir/launch.h"
#include "translator/ir/marker.h"
#include "translator/spirv/features.h"
#include "translator/spirv/marker.h"
#include "translator/writer/writer.h"

namespace clprintf2vk::writer {
namespace {

using ir::Inst;
using ir::Value;
using spirv::Word;
using spirv::Words;
using spv::Capability;
using spv::Op;
using spv::StorageClass;
using BufferKind = ir::Variable::Descriptor::Kind;
using Semantics = spv::MemorySemanticsMask;

/// The operations that are one SPIR-V instruction on the same operands.
struct Direct {
  ir::Op op;
  Op on_numbers;
  Op on_bools = Op::OpNop;
};

constexpr Direct kDirect[] = {
    {ir::Op::kAdd, Op::OpIAdd},
    {ir::Op::kPtrAdd, Op::OpIAdd},
    {ir::Op::kSub, Op::OpISub},
    {ir::Op::kMul, Op::OpIMul},
    {ir::Op::kUDiv, Op::OpUDiv},
    {ir::Op::kSDiv, Op::OpSDiv},
    {ir::Op::kURem, Op::OpUMod},
    {ir::Op::kAnd, Op::OpBitwiseAnd, Op::OpLogicalAnd},
    {ir::Op::kOr, Op::OpBitwiseOr, Op::OpLogicalOr},
    {ir::Op::kXor, Op::OpBitwiseXor, Op::OpLogicalNotEqual},
    {ir::Op::kShl, Op::OpShiftLeftLogical},
    {ir::Op::kLShr, Op::OpShiftRightLogical},
    {ir::Op::kAShr, Op::OpShiftRightArithmetic},
    {ir::Op::kEq, Op::OpIEqual, Op::OpLogicalEqual},
    {ir::Op::kNe, Op::OpINotEqual, Op::OpLogicalNotEqual},
    {ir::Op::kULt, Op::OpULessThan},
    {ir::Op::kULe, Op::OpULessThanEqual},
    {ir::Op::kSLt, Op::OpSLessThan},
    {ir::Op::kSLe, Op::OpSLessThanEqual},
    {ir::Op::kSelect, Op::OpSelect, Op::OpSelect},
    {ir::Op::kZExt, Op::OpUConvert},
    {ir::Op::kSExt, Op::OpSConvert},
    {ir::Op::kPopCount, Op::OpBitCount},
    {ir::Op::kBitReverse, Op::OpBitReverse},
    {ir::Op::kFAdd, Op::OpFAdd},
    {ir::Op::kFSub, Op::OpFSub},
    {ir::Op::kFMul, Op::OpFMul},
    {ir::Op::kFDiv, Op::OpFDiv},
    {ir::Op::kFEq, Op::OpFOrdEqual},
    {ir::Op::kFLt, Op::OpFOrdLessThan},
    {ir::Op::kFLe, Op::OpFOrdLessThanEqual},
    {ir::Op::kFConvert, Op::OpFConvert},
    {ir::Op::kSToF, Op::OpConvertSToF},
    {ir::Op::kUToF, Op::OpConvertUToF},
    {ir::Op::kFToS, Op::OpConvertFToS},
    {ir::Op::kFToU, Op::OpConvertFToU},
};

constexpr uint32_t kOrdersAll = Word(Semantics::AcquireRelease) | Word(Semantics::MakeAvailable) |
                                Word(Semantics::MakeVisible) | Word(Semantics::WorkgroupMemory);

bool IsFloatSubgroup(const Inst* inst) {
  if (inst->op != ir::Op::kSubgroup) return false;
  const Op op = ir::SubgroupOperation::Unpack(inst->immediate).op;
  return op == Op::OpGroupNonUniformFAdd || op == Op::OpGroupNonUniformFMul ||
         op == Op::OpGroupNonUniformFMin || op == Op::OpGroupNonUniformFMax;
}

bool ReadsFloats(const Inst* inst) { return ir::ReadsFloats(inst->op) || IsFloatSubgroup(inst); }
bool MakesFloat(const Inst* inst) { return ir::MakesFloat(inst->op) || IsFloatSubgroup(inst); }

/// A value has an id as bits and another as a float. Its instruction makes one of them, and a cast
/// right after it makes the other if anything asks for that.
class FunctionWriter {
 public:
  FunctionWriter(ModuleWriter& module, const ir::Function& function, uint32_t push_constant_size,
                 Needs& needs)
      : module_(module),
        output_(module.output()),
        function_(function),
        push_constant_size_(push_constant_size),
        needs_(needs),
        forms_(function.inst_count()),
        synchronizes_(function.Contains(ir::Op::kBarrier) || function.Contains(ir::Op::kFence)) {}

  Id Write() {
    ir::Values leaves;
    function_.ForEachInst([&](const Inst* inst) {
      for (Value operand : inst->operands) {
        if (ir::IsLeaf(operand->op) && !IsUsed(operand)) leaves.push_back(operand);
        Id& id = forms_[operand->id][ReadsFloats(inst) ? 1 : 0];
        if (id == 0)
          id = operand->is_constant() ? Constant(operand, ReadsFloats(inst))
                                      : FirstId(operand, ReadsFloats(inst));
      }
    });
    for (size_t i = 0; i < function_.blocks.size(); ++i) labels_.push_back(output_.NewId());
    for (Value leaf : leaves) WriteLeaf(leaf);
    for (const ir::Block* block : function_.blocks) WriteBlock(block);
    return Assemble();
  }

 private:
  bool IsUsed(Value value) const { return forms_[value->id][0] != 0 || forms_[value->id][1] != 0; }
  Id Bits(Value value) const { return forms_[value->id][0]; }
  Id Label(const ir::Block* block) const { return labels_[block->index]; }
  Id Uint(auto value) { return module_.Uint(static_cast<uint32_t>(value)); }
  Id VectorOf(Id type, uint32_t count) {
    return count == 1 ? type : output_.Type(Op::OpTypeVector, {type, count});
  }

  Id TypeOf(unsigned bits, bool is_float = false) {
    if (is_float && bits == 64) needs_.capabilities.insert(Capability::Float64);
    return is_float ? module_.FloatType(bits) : module_.BitsType(bits);
  }

  Id Constant(Value value, bool is_float) {
    if (value->bits == 1) return output_.Bool(value->is(1));
    return output_.Constant(TypeOf(value->bits, is_float), value->bits, value->immediate);
  }

  Id FirstId(Value value, bool is_float) {
    const bool is_global = value->op == ir::Op::kSpecConstant && !is_float;
    return is_global ? module_.SpecConstant(value->immediate, value->bits) : output_.NewId();
  }

  /// The id of the form that the instruction itself makes.
  Id Own(const Inst* inst) {
    Id& id = forms_[inst->id][MakesFloat(inst) ? 1 : 0];
    if (id == 0)
      id = inst->op == ir::Op::kSpecConstant ? module_.SpecConstant(inst->immediate, inst->bits)
                                             : output_.NewId();
    return id;
  }

  Id Emit(Op op, Id type, Words operands, Id result = 0) {
    operands.insert(operands.begin(), {type, result != 0 ? result : output_.NewId()});
    spirv::Append(body_, op, operands);
    return operands[1];
  }

  void Define(const Inst* inst, Op op, Words operands) {
    Emit(op, TypeOf(inst->bits, MakesFloat(inst)), std::move(operands), Own(inst));
  }

  void CastIfNeeded(const Inst* inst) {
    const bool to_float = !MakesFloat(inst);
    if (const Id other = forms_[inst->id][to_float ? 1 : 0]) {
      Emit(Op::OpBitcast, TypeOf(inst->bits, to_float), {Own(inst)}, other);
    }
  }

  Words Operands(const Inst* inst, Words head = {}, size_t first = 0) const {
    for (Value operand : inst->operands.subspan(first))
      head.push_back(forms_[operand->id][ReadsFloats(inst) ? 1 : 0]);
    return head;
  }

  void WriteLeaf(Value leaf) {
    if (leaf->is_constant()) return;
    if (leaf->op == ir::Op::kPushConstant) {
      if (push_constants_ == 0)
        push_constants_ = module_.PushConstants(needs_, push_constant_size_);
      const Id type = output_.PointerType(StorageClass::PushConstant, TypeOf(32));
      Define(
          leaf, Op::OpLoad,
          {Emit(Op::OpAccessChain, type, {push_constants_, Uint(0), Uint(leaf->immediate / 4)})});
    } else if (leaf->op == ir::Op::kDeviceBuiltin) {
      const spv::BuiltIn builtin = ir::BuiltinOf(leaf);
      if (builtin <= spv::BuiltIn::GlobalInvocationId) {
        const Id type = VectorOf(TypeOf(32), 3);
        const Id vector = Emit(Op::OpLoad, type, {module_.Builtin(needs_, builtin, type)});
        Define(leaf, Op::OpCompositeExtract, {vector, ir::ComponentOf(leaf)});
      } else {
        if (builtin != spv::BuiltIn::LocalInvocationIndex)
          needs_.capabilities.insert(Capability::GroupNonUniform);
        Define(leaf, Op::OpLoad, {module_.Builtin(needs_, builtin, TypeOf(32))});
      }
    }
    CastIfNeeded(leaf);
  }

  void WriteBlock(const ir::Block* block) {
    if (block->index != 0) spirv::Append(body_, Op::OpLabel, {Label(block)});
    for (const Inst* phi : block->phis()) {
      Words incoming;
      for (size_t i = 0; i < phi->operands.size(); ++i) {
        incoming.insert(incoming.end(), {Bits(phi->operands[i]), Label(block->predecessors[i])});
      }
      Define(phi, Op::OpPhi, std::move(incoming));
    }
    for (const Inst* inst : block->insts) {
      if (ir::IsTerminator(inst->op)) return WriteTerminator(block);
      if (inst->op != ir::Op::kPhi) WriteInst(inst);
      CastIfNeeded(inst);
    }
  }

  void WriteTerminator(const ir::Block* block) {
    if (block->continue_target != nullptr) {
      using Control = spv::LoopControlMask;
      const Control control = block->stays_rolled ? Control::DontUnroll : Control::MaskNone;
      spirv::Append(body_, Op::OpLoopMerge,
                    {Label(block->merge), Label(block->continue_target), spirv::Word(control)});
    } else if (block->merge != nullptr) {
      spirv::Append(body_, Op::OpSelectionMerge, {Label(block->merge), 0});
    }
    const Inst* inst = block->terminator();
    Words operands = Operands(inst);
    for (const ir::Block* to : block->successors) operands.push_back(Label(to));
    const Op op = inst->op == ir::Op::kBranch       ? Op::OpBranch
                  : inst->op == ir::Op::kCondBranch ? Op::OpBranchConditional
                  : inst->op != ir::Op::kReturn     ? Op::OpUnreachable
                  : operands.empty()                ? Op::OpReturn
                                                    : Op::OpReturnValue;
    spirv::Append(body_, op, operands);
  }

  void WriteInst(const Inst* inst) {
    const Direct* direct = std::ranges::find(kDirect, inst->op, &Direct::op);
    if (direct != std::end(kDirect)) {
      if (ir::ReadsFloats(inst->op)) TypeOf(inst->operands[0]->bits, true);
      Define(inst, inst->operands[0]->bits == 1 ? direct->on_bools : direct->on_numbers,
             Operands(inst));
    } else {
      WriteSpecial(inst);
    }
    // Without this, Vulkan lets a driver turn (a + b) - a into b, and merge conversions.
    const bool may_round =
        ir::MakesFloat(inst->op) || inst->op == ir::Op::kFToS || inst->op == ir::Op::kFToU;
    if (inst->op == ir::Op::kFMath ? inst->immediate == GLSLstd450Fma : may_round) {
      output_.Decorate(Own(inst), spv::Decoration::NoContraction);
    }
  }

  void WriteSpecial(const Inst* inst) {
    const auto glsl = [&](uint64_t function) {
      return Operands(inst, {module_.GlslSet(), static_cast<uint32_t>(function)});
    };
    switch (inst->op) {
      case ir::Op::kExtract: {
        Id source = Bits(inst->operands[0]);
        if (inst->immediate == 32) {
          return Define(inst, Op::OpCompositeExtract,
                        {Emit(Op::OpBitcast, VectorOf(TypeOf(32), 2), {source}), 1});
        }
        if (inst->immediate != 0)
          source = Emit(Op::OpShiftRightLogical, TypeOf(64), {source, Uint(inst->immediate)});
        return Define(inst, Op::OpUConvert, {source});
      }
      case ir::Op::kConcat:
        return Define(inst, Op::OpBitcast,
                      {Emit(Op::OpCompositeConstruct, VectorOf(TypeOf(32), 2), Operands(inst))});
      case ir::Op::kFindMsb: return Define(inst, Op::OpExtInst, glsl(GLSLstd450FindUMsb));
      case ir::Op::kFMath: return Define(inst, Op::OpExtInst, glsl(inst->immediate));
      case ir::Op::kHalf: return WriteHalf(inst);
      case ir::Op::kResult:
        return Define(inst, Op::OpCompositeExtract,
                      {vectors_.at(inst->operands[0]), static_cast<uint32_t>(inst->immediate)});
      case ir::Op::kCall:
        return Define(inst, Op::OpFunctionCall,
                      Operands(inst, {module_.Callee(needs_, *inst->callee)}));
      case ir::Op::kLoad: return WriteLoad(inst);
      case ir::Op::kStore: return WriteStore(inst);
      case ir::Op::kAtomic: return WriteAtomic(inst);
      case ir::Op::kBarrier: return WriteBarrier(inst);
      case ir::Op::kFence:
        return spirv::Append(
            body_, Op::OpMemoryBarrier,
            {Uint(spv::Scope::Device), Uint(kOrdersAll | Word(Semantics::UniformMemory))});
      case ir::Op::kSubgroup: return WriteSubgroup(inst);
      case ir::Op::kMarker: return WriteMarker(inst);
      default: throw std::logic_error(std::string(ir::Name(inst->op)) + " was not lowered");
    }
  }

  // A half lies in a word beside a zero. As a pair they need no 16-bit integers, the zero stays
  // one, and NVIDIA computes pairs twice as fast as single halves.
  void WriteHalf(const Inst* inst) {
    using enum ir::HalfOperation;
    needs_.capabilities.insert(Capability::Float16);
    const Id half = TypeOf(16, true);
    const Id pair = VectorOf(half, 2);
    const auto operation = static_cast<ir::HalfOperation>(inst->immediate);
    const Id operand_type = operation == kFromFloat ? TypeOf(32, true) : pair;
    Words in;
    for (const Id word : Operands(inst)) in.push_back(Emit(Op::OpBitcast, operand_type, {word}));
    const auto exact = [&](Op op, Id type, Words operands) {
      const Id id = Emit(op, type, std::move(operands));
      output_.Decorate(id, spv::Decoration::NoContraction);
      return id;
    };
    Id result = 0;
    switch (operation) {
      case kAdd: result = exact(Op::OpFAdd, pair, in); break;
      case kSub: result = exact(Op::OpFSub, pair, in); break;
      case kMul: result = exact(Op::OpFMul, pair, in); break;
      case kFma:
        result =
            exact(Op::OpExtInst, pair, {module_.GlslSet(), GLSLstd450Fma, in[0], in[1], in[2]});
        break;
      case kToFloat:
        result = exact(Op::OpFConvert, TypeOf(32, true),
                       {Emit(Op::OpCompositeExtract, half, {in[0], 0})});
        break;
      case kFromFloat:
        result = Emit(Op::OpCompositeConstruct, pair,
                      {exact(Op::OpFConvert, half, in), output_.Constant(half, 16, 0)});
        break;
    }
    Define(inst, Op::OpBitcast, {result});
  }

  static spv::Scope ScopeOf(const Inst* access) {
    return access->space == ir::Space::kLocal ? spv::Scope::Workgroup : spv::Scope::Device;
  }

  Id PointerOf(const Inst* access, uint32_t count = 1) {
    const Id type = VectorOf(TypeOf(access->access_bits), count);
    const bool is_byte = access->access_bits == 8;
    if (access->variable == nullptr) {
      if (access->access_bits < 32) {
        needs_.capabilities.insert(is_byte ? Capability::StorageBuffer8BitAccess
                                           : Capability::StorageBuffer16BitAccess);
      }
      return Emit(Op::OpConvertUToPtr,
                  output_.PointerType(StorageClass::PhysicalStorageBuffer, type),
                  {Bits(access->operands[0])});
    }
    if (access->access_bits < 32)
      needs_.capabilities.insert(is_byte ? Capability::Int8 : Capability::Int16);
    if (access->variable->descriptor) return PointerIntoDescriptor(access);
    const bool is_local = access->space == ir::Space::kLocal;
    const StorageClass storage = is_local ? StorageClass::Workgroup : StorageClass::Function;
    Id& array = arrays_[access->variable];
    if (array == 0 && is_local)
      array = module_.Global(needs_, storage, module_.ArrayType(*access->variable));
    if (array == 0) {
      const Id pointer = output_.PointerType(storage, module_.ArrayType(*access->variable));
      spirv::Append(variables_, Op::OpVariable, {pointer, array = output_.NewId(), Word(storage)});
    }
    return Emit(Op::OpAccessChain, output_.PointerType(storage, type),
                {array, Bits(access->operands[0])});
  }

  Id BufferOf(const Inst* access) {
    Id& buffer = arrays_[access->variable];
    if (buffer == 0) buffer = module_.BoundBuffer(needs_, *access->variable);
    return buffer;
  }

  Id PointerIntoDescriptor(const Inst* access) {
    const Id buffer = BufferOf(access);
    const Id word = TypeOf(32);
    const Id index = Bits(access->operands[0]);
    if (access->variable->descriptor->kind == BufferKind::kStorage) {
      return Emit(Op::OpAccessChain, output_.PointerType(StorageClass::StorageBuffer, word),
                  {buffer, Uint(0), index});
    }
    return Emit(Op::OpAccessChain, output_.PointerType(StorageClass::Uniform, word),
                {buffer, Uint(0), Emit(Op::OpShiftRightLogical, word, {index, Uint(2)}),
                 Emit(Op::OpBitwiseAnd, word, {index, Uint(3)})});
  }

  void WriteFetch(const Inst* inst) {
    const Id buffer = Emit(Op::OpLoad, module_.TexelBufferType(), {BufferOf(inst)});
    const Id texel =
        Emit(Op::OpImageFetch, VectorOf(TypeOf(32), 4), {buffer, Bits(inst->operands[0])});
    Define(inst, Op::OpCompositeExtract, {texel, 0});
  }

  Words WithMemoryOperands(const Inst* access, Words operands) {
    using Mask = spv::MemoryAccessMask;
    if (access->space == ir::Space::kPrivate) return operands;
    const size_t mask = operands.size();
    operands.push_back(access->is_volatile || (synchronizes_ && !access->is_invariant)
                           ? Word(Mask::NonPrivatePointer)
                           : 0);
    if (access->variable == nullptr) {
      operands[mask] |= Word(Mask::Aligned);
      operands.push_back(std::min(access->align, 16U));
    }
    if (access->is_volatile) {
      operands[mask] |=
          Word(Mask::Volatile) |
          Word(access->op == ir::Op::kLoad ? Mask::MakePointerVisible : Mask::MakePointerAvailable);
      operands.push_back(Uint(ScopeOf(access)));
    }
    return operands;
  }

  void WriteLoad(const Inst* inst) {
    if (inst->variable != nullptr && inst->variable->descriptor &&
        inst->variable->descriptor->kind == BufferKind::kTexels)
      return WriteFetch(inst);
    const auto count = std::max(static_cast<uint32_t>(inst->immediate), 1U);
    const Words operands = WithMemoryOperands(inst, {PointerOf(inst, count)});
    if (count == 1 && inst->access_bits == inst->bits) return Define(inst, Op::OpLoad, operands);
    const Id loaded = Emit(Op::OpLoad, VectorOf(TypeOf(inst->access_bits), count), operands);
    if (count == 1) return Define(inst, Op::OpUConvert, {loaded});
    Define(inst, Op::OpCompositeExtract, {vectors_[inst] = loaded, 0});
  }

  void WriteStore(const Inst* inst) {
    const auto count = static_cast<uint32_t>(inst->operands.size() - 1);
    const Id type = VectorOf(TypeOf(inst->access_bits), count);
    Id value = Bits(inst->operands[1]);
    if (count > 1) value = Emit(Op::OpCompositeConstruct, type, Operands(inst, {}, 1));
    if (inst->access_bits < 32) value = Emit(Op::OpUConvert, type, {value});
    spirv::Append(body_, Op::OpStore, WithMemoryOperands(inst, {PointerOf(inst, count), value}));
  }

  void WriteAtomic(const Inst* inst) {
    const auto op = static_cast<Op>(inst->immediate);
    if (inst->access_bits == 64) {
      needs_.capabilities.insert(Capability::Int64Atomics);
      needs_.features.insert(spirv::AtomicFeature(
          {.op = op, .bits = 64, .is_local = inst->space == ir::Space::kLocal}));
    }
    // A load that spins must really be repeated.
    const Id relaxed = Uint(op == Op::OpAtomicLoad ? Semantics::Volatile : Semantics::MaskNone);
    Words head{PointerOf(inst), Uint(ScopeOf(inst)), relaxed};
    if (op == Op::OpAtomicCompareExchange) head.push_back(relaxed);
    if (op == Op::OpAtomicStore) return spirv::Append(body_, op, Operands(inst, head, 1));
    Define(inst, op, Operands(inst, head, 1));
  }

  // A barrier that orders any memory orders local memory too, which costs nothing more.
  void WriteBarrier(const Inst* inst) {
    const bool is_subgroup = inst->operands[0]->is(Word(spv::Scope::Subgroup));
    const Inst* reach = inst->operands[1];
    const Inst* semantics = inst->operands[2];
    const bool orders_device = !reach->is_constant() ||
                               reach->immediate <= Word(spv::Scope::Device) ||
                               reach->is(Word(spv::Scope::QueueFamily));
    constexpr uint32_t kGlobal = Word(Semantics::CrossWorkgroupMemory) |
                                 Word(Semantics::UniformMemory) | Word(Semantics::ImageMemory);
    const bool orders_global = !semantics->is_constant() || (semantics->immediate & kGlobal) != 0;
    const bool orders_any = orders_global || semantics->immediate >= Word(Semantics::UniformMemory);
    const spv::Scope scope = is_subgroup ? spv::Scope::Subgroup : spv::Scope::Workgroup;
    if (is_subgroup) needs_.capabilities.insert(Capability::GroupNonUniform);
    spirv::Append(
        body_, Op::OpControlBarrier,
        {Uint(scope),
         Uint(orders_device && orders_global && !is_subgroup ? spv::Scope::Device : scope),
         Uint((orders_any ? kOrdersAll : 0) |
              (orders_global ? Word(Semantics::UniformMemory) : 0))});
  }

  void WriteSubgroup(const Inst* inst) {
    const auto [op, variant, cluster_size] = ir::SubgroupOperation::Unpack(inst->immediate);
    const auto need = [&](Capability capability) { needs_.capabilities.insert(capability); };
    need(Capability::GroupNonUniform);
    Words head{Uint(spv::Scope::Subgroup)};
    if (op == Op::OpGroupNonUniformAll || op == Op::OpGroupNonUniformAny)
      need(Capability::GroupNonUniformVote);
    if (op == Op::OpGroupNonUniformShuffle) need(Capability::GroupNonUniformShuffle);
    if (op == Op::OpGroupNonUniformBallot || op == Op::OpGroupNonUniformBroadcastFirst) {
      need(Capability::GroupNonUniformBallot);
    }
    if (op == Op::OpGroupNonUniformBallot) {
      return Define(inst, Op::OpCompositeExtract,
                    {Emit(op, VectorOf(TypeOf(32), 4), Operands(inst, head)), variant});
    }
    if (op >= Op::OpGroupNonUniformIAdd) {
      need(cluster_size != 0 ? Capability::GroupNonUniformClustered
                             : Capability::GroupNonUniformArithmetic);
      if (inst->bits == 64 && !MakesFloat(inst))
        needs_.features.emplace("shaderSubgroupExtendedTypes");
      head.push_back(variant);
    }
    Words operands = Operands(inst, head);
    if (cluster_size != 0) operands.push_back(Uint(cluster_size));
    Define(inst, op, std::move(operands));
  }

  void WriteMarker(const Inst* inst) {
    const Words operands = Operands(inst);
    switch (ir::MarkerOf(inst)) {
      case Marker::kWorkItem:
        return spirv::AppendWorkItemMarker(output_, body_, {operands[0], operands[1], operands[2]});
      case Marker::kText:
        return spirv::AppendTextMarker(output_, body_, {operands[0], operands[1]});
      case Marker::kPreview: return spirv::AppendPreviewMarker(output_, body_, operands);
      case Marker::kShadow: throw std::logic_error("only a patched shader asks for its shadow");
      case Marker::kRecord: break;
    }
    const bool has_status = forms_[inst->id][0] != 0 || forms_[inst->id][1] != 0;
    if (has_status) {
      if (status_ == 0) status_ = module_.Global(needs_, StorageClass::Private, TypeOf(32));
      spirv::Append(body_, Op::OpStore, {status_, Uint(0)});
    }
    const ir::RecordMarker record = ir::ReadRecordMarker(inst);
    spirv::AppendRecordMarker(output_, body_,
                              {.site = record.site,
                               .text_words = forms_[record.text_words->id][0],
                               .status = has_status ? status_ : 0,
                               .fixed = std::span(operands).last(record.fixed.size())});
    if (has_status) Define(inst, Op::OpLoad, {status_});
  }

  Id Assemble() {
    Words signature{function_.result_bits.empty() ? output_.VoidType()
                                                  : TypeOf(function_.result_bits[0])};
    for (Value parameter : function_.parameters) signature.push_back(TypeOf(parameter->bits));
    const Id type = output_.Type(Op::OpTypeFunction, signature);
    const Id id = output_.NewId();
    Words& code = output_[spirv::Section::kFunctions];
    spirv::Append(code, Op::OpFunction, {signature[0], id, 0, type});
    for (Value parameter : function_.parameters) {
      spirv::Append(code, Op::OpFunctionParameter, {TypeOf(parameter->bits), Own(parameter)});
    }
    spirv::Append(code, Op::OpLabel, {labels_[0]});
    code.insert(code.end(), variables_.begin(), variables_.end());
    code.insert(code.end(), body_.begin(), body_.end());
    spirv::Append(code, Op::OpFunctionEnd, {});
    return id;
  }

  ModuleWriter& module_;
  spirv::Editor& output_;
  const ir::Function& function_;
  uint32_t push_constant_size_;
  Needs& needs_;
  std::vector<std::array<Id, 2>> forms_;
  std::vector<Id> labels_;
  bool synchronizes_;
  std::unordered_map<const ir::Variable*, Id> arrays_;
  std::unordered_map<const Inst*, Id> vectors_;
  Id push_constants_ = 0;
  Id status_ = 0;
  Words variables_;
  Words body_;
};

}  // namespace

Id WriteFunction(ModuleWriter& module, const ir::Function& function, uint32_t push_constant_size,
                 Needs& needs) {
  return FunctionWriter(module, function, push_constant_size, needs).Write();
}

}  // namespace clprintf2vk::writer
