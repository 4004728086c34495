#include "translator/transport/stream_access.h"

#include <algorithm>

#include "translator/spirv/device_addresses.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Id;
using spirv::Section;
using spirv::Word;
using spv::Op;
using spv::StorageClass;

constexpr uint32_t kVectorBytes = 16;
constexpr uint32_t kSubgroupVersion = 0x00010300;

/// StreamParameters as vectors of four words, a layout that every device allows.
Id DeclareParameterBlock(spirv::Editor& module) {
  static_assert(sizeof(StreamParameters) % kVectorBytes == 0);
  const Id type = module.NewId();
  spirv::Words members(1 + sizeof(StreamParameters) / kVectorBytes,
                       module.Type(Op::OpTypeVector, {module.UintType(), 4}));
  members[0] = type;
  spirv::Append(module[Section::kGlobals], Op::OpTypeStruct, members);
  module.Decorate(type, spv::Decoration::Block);
  for (uint32_t i = 0; i + 1 < members.size(); ++i) {
    spirv::Append(module[Section::kDecorations], Op::OpMemberDecorate,
                  {type, i, Word(spv::Decoration::Offset), i * kVectorBytes});
  }
  return type;
}

}  // namespace

std::vector<Id> Pairs(Code& code, std::span<const Id> words) {
  std::vector<Id> pairs;
  for (size_t i = 0; i < words.size(); i += 2) {
    pairs.push_back(code.Pair(words[i], i + 1 < words.size() ? words[i + 1] : code.Constant(0)));
  }
  return pairs;
}

LaneCount CountActiveLanes(Code& code) {
  const Id lanes = code.ActiveLanes();
  const auto count = [&](spv::GroupOperation operation) {
    return AsWord(code,
                  code.Uint(Op::OpGroupNonUniformBallotBitCount,
                            {code.Constant(Word(spv::Scope::Subgroup)), Word(operation), lanes}));
  };
  return {count(spv::GroupOperation::Reduce), count(spv::GroupOperation::ExclusiveScan)};
}

StreamAccess::StreamAccess(spirv::Generator& generator, uint32_t descriptor_set,
                           bool loads_at_entry)
    : generator_(generator), module_(generator.module()), loads_at_entry_(loads_at_entry) {
  module_.set_version(std::max(module_.version(), kSubgroupVersion));
  UseDeviceAddresses(module_);
  parameters_ = generator.Variable(StorageClass::Uniform, DeclareParameterBlock(module_));
  module_.Decorate(parameters_, spv::Decoration::DescriptorSet, {descriptor_set});
  module_.Decorate(parameters_, spv::Decoration::Binding, {0});
}

void StreamAccess::Finish() {
  if (!loads_at_entry_) return;
  generator_.WrapEntryPoint([&](Code& code, Id original) {
    for (auto& [offset, word] : loaded_at_entry_) word.Set(LoadParameter(code, offset));
    code.Call(original);
  });
}

CodeValue StreamAccess::Parameter(Code& code, size_t offset) {
  if (!loads_at_entry_) return LoadParameter(code, offset);
  return loaded_at_entry_.try_emplace(offset, generator_).first->second.Get(code);
}

CodeValue StreamAccess::LoadParameter(Code& code, size_t offset) {
  const Id type = module_.PointerType(StorageClass::Uniform, module_.UintType());
  const Id pointer = code.Value(Op::OpAccessChain, type,
                                {parameters_, code.Constant(offset / kVectorBytes),
                                 code.Constant(offset % kVectorBytes / sizeof(uint32_t))});
  return AsWord(code, code.Load(pointer));
}

CodeValue StreamAccess::Address(Code& code, size_t offset) {
  const CodeValue low = Parameter(code, offset);
  return code.Join(low, Parameter(code, offset + sizeof(uint32_t)));
}

Id StreamAccess::Atomic(Op op, CodeValue address, Id value, uint32_t bits) {
  Code& code = *address.code;
  if (bits == 64) module_.Capability(spv::Capability::Int64Atomics);
  // Device scope would need a further feature under the Vulkan memory model.
  const bool vulkan_model = module_[Section::kMemoryModel].at(2) == Word(spv::MemoryModel::Vulkan);
  const Id scope = code.Constant(Word(vulkan_model ? spv::Scope::QueueFamily : spv::Scope::Device));
  return code.Value(op, code.Type(bits), {Pointer(address, bits), scope, code.Constant(0), value});
}

CodeValue StreamAccess::AtomicAdd(CodeValue address, CodeValue addend) {
  return AsWord(*address.code, Atomic(Op::OpAtomicIAdd, address, addend.id, 32));
}

CodeValue StreamAccess::AddToCounter(size_t offset, CodeValue addend) {
  const CodeValue counters = Address(*addend.code, offsetof(StreamParameters, counters_address));
  return AtomicAdd(counters + offset, addend);
}

void StreamAccess::Store(CodeValue address, Id value, uint32_t bits) {
  const uint32_t access = Word(spv::MemoryAccessMask::Volatile | spv::MemoryAccessMask::Aligned);
  address.code->Effect(Op::OpStore, {Pointer(address, bits), value, access, bits / 8});
}

void StreamAccess::Exchange(CodeValue address, Id value, uint32_t bits) {
  Atomic(Op::OpAtomicExchange, address, value, bits);
}

void StreamAccess::SetByte(CodeValue address) {
  UseByteAccess(module_);
  Code& code = *address.code;
  Store(address, code.Value(Op::OpUConvert, module_.UintType(8), {code.Constant(1)}), 8);
}

Id StreamAccess::Pointer(CodeValue address, uint32_t bits) {
  const Id type = module_.PointerType(StorageClass::PhysicalStorageBuffer, module_.UintType(bits));
  return address.code->Value(Op::OpConvertUToPtr, type, {address.id});
}

}  // namespace clprintf2vk::transport
