#include <algorithm>
#include <utility>

#include "translator/ir/launch.h"
#include "translator/spirv/features.h"
#include "translator/spirv/float_controls.h"
#include "translator/writer/writer.h"

namespace clprintf2vk::writer {
namespace {

using spirv::Append;
using spirv::Section;
using spirv::Word;
using spv::Capability;
using spv::Op;

constexpr Capability kBaseCapabilities[] = {
    Capability::Shader,
    Capability::Int64,
    Capability::PhysicalStorageBufferAddresses,
    Capability::VulkanMemoryModel,
    Capability::VulkanMemoryModelDeviceScope,
};

void MeasureLocalMemory(const ir::Function& function, Kernel& kernel) {
  const uint32_t items = ir::LaunchConstantId(function.module, LaunchConstant::Kind::kGroupItems);
  std::set<const ir::Variable*> seen;
  function.ForEachInst([&](const ir::Inst* inst) {
    const ir::Variable* array = inst->variable;
    if (array == nullptr || array->space != ir::Space::kLocal || !seen.insert(array).second) return;
    kernel.local_memory_size += array->size;
    for (const ir::Variable::DynamicSize& part : array->dynamic_sizes) {
      if (part.spec_id != items) continue;
      // The host rounds the per-item bytes up once, and ArrayType each part of them.
      if (kernel.local_memory_per_item != 0)
        kernel.local_memory_size += ir::Variable::kDynamicAlign;
      kernel.local_memory_per_item += part.scale;
    }
  });
}

/// OpenCL's lanes rejoin after a branch that their subgroup reached together. Vulkan promises that
/// only for a whole work-group, unless a device offers more and the entry point asks for it.
void RequestRejoining(spirv::Editor& output, Id function, const Target& target, Needs& needs) {
  constexpr std::string_view kFeature = "shaderSubgroupUniformControlFlow";
  if (target.is_portable || !target.HasFeature(kFeature) ||
      !needs.capabilities.contains(Capability::GroupNonUniform))
    return;
  output.Extension("SPV_KHR_subgroup_uniform_control_flow");
  Append(output[Section::kExecutionModes], Op::OpExecutionMode,
         {function, Word(spv::ExecutionMode::SubgroupUniformControlFlowKHR)});
  needs.features.emplace(kFeature);
}

}  // namespace

ModuleWriter::ModuleWriter(const ir::Module& module, spirv::Editor& output)
    : module_(module), output_(output) {
  Append(output_[Section::kMemoryModel], Op::OpMemoryModel,
         {Word(spv::AddressingModel::PhysicalStorageBuffer64), Word(spv::MemoryModel::Vulkan)});
}

void ModuleWriter::DeclareGroupSize(Id function, const Kernel& kernel) {
  const auto shape = module_.launch->GroupShape(module_, kernel);
  Append(output_[Section::kExecutionModes], Op::OpExecutionMode,
         {function, Word(spv::ExecutionMode::LocalSize), shape[0].fixed, shape[1].fixed,
          shape[2].fixed});
  // The built-in overrides the execution mode of every entry point.
  if (!shape[0].constant || std::exchange(has_group_size_, true)) return;
  spirv::Words size{output_.Type(Op::OpTypeVector, {BitsType(32), 3}), output_.NewId()};
  for (const auto& [fixed, constant] : shape)
    size.push_back(constant ? SpecConstant(constant->spec_id, 32) : Uint(fixed));
  Append(output_[Section::kGlobals], Op::OpSpecConstantComposite, size);
  output_.Decorate(size[1], spv::Decoration::BuiltIn, {Word(spv::BuiltIn::WorkgroupSize)});
}

void ModuleWriter::AddKernel(const ir::Function& function, Kernel& kernel) {
  Needs needs{.capabilities = {std::begin(kBaseCapabilities), std::end(kBaseCapabilities)}};
  const Id id = WriteFunction(*this, function, kernel.push_constant_size, needs);

  spirv::Words entry{Word(spv::ExecutionModel::GLCompute), id};
  spirv::AppendString(entry, kernel.name);
  entry.insert(entry.end(), needs.globals.begin(), needs.globals.end());
  Append(output_[Section::kEntryPoints], Op::OpEntryPoint, entry);
  DeclareGroupSize(id, kernel);
  RequestRejoining(output_, id, module_.target, needs);
  std::set<uint32_t> float_widths;
  if (needs.capabilities.contains(Capability::Float16)) float_widths.insert(16);
  if (needs.capabilities.contains(Capability::Float64)) float_widths.insert(64);
  spirv::RequestFloatControls(output_, id, float_widths, module_.target.limits);

  const std::vector<Capability> capabilities(needs.capabilities.begin(), needs.capabilities.end());
  for (const Capability capability : capabilities) output_.Capability(capability);
  kernel.features.assign(needs.features.begin(), needs.features.end());
  spirv::GrantCapabilities(capabilities, kernel.features);
  MeasureLocalMemory(function, kernel);
}

Id ModuleWriter::BitsType(unsigned bits) {
  Id& type = bits_types_[bits];
  if (type == 0) type = bits == 1 ? output_.BoolType() : output_.UintType(bits);
  return type;
}

Id ModuleWriter::FloatType(unsigned bits) {
  Id& type = float_types_[bits];
  if (type == 0) type = output_.FloatType(bits);
  return type;
}

Id ModuleWriter::GlslSet() {
  if (glsl_set_ == 0) glsl_set_ = output_.Import("GLSL.std.450");
  return glsl_set_;
}

Id ModuleWriter::SpecOp(Op op, Id type, std::initializer_list<Id> operands) {
  spirv::Words words{type, output_.NewId(), Word(op)};
  for (const Id operand : operands) words.push_back(operand);
  Append(output_[Section::kGlobals], Op::OpSpecConstantOp, words);
  return words[1];
}

Id ModuleWriter::ArrayType(const ir::Variable& array) {
  const Id word = BitsType(32);
  const auto fixed = static_cast<uint32_t>(array.size / array.element_size);
  Id length = Uint(array.dynamic_sizes.empty() ? std::max(fixed, 1U) : fixed);
  for (const ir::Variable::DynamicSize& part : array.dynamic_sizes) {
    constexpr uint32_t kAlign = ir::Variable::kDynamicAlign;
    Id size = SpecConstant(part.spec_id, 32);
    if (part.scale != 1) size = SpecOp(Op::OpIMul, word, {size, Uint(part.scale)});
    size = SpecOp(Op::OpUDiv, word,
                  {SpecOp(Op::OpIAdd, word, {size, Uint(kAlign - 1)}), Uint(kAlign)});
    size = SpecOp(Op::OpIMul, word, {size, Uint(kAlign / array.element_size)});
    length = SpecOp(Op::OpIAdd, word, {length, size});
  }
  if (fixed == 0 && !array.dynamic_sizes.empty()) {
    const Id is_empty = SpecOp(Op::OpIEqual, BitsType(1), {length, Uint(0)});
    length = SpecOp(Op::OpSelect, word, {is_empty, Uint(1), length});
  }
  return output_.Type(Op::OpTypeArray, {BitsType(8 * array.element_size), length});
}

Id ModuleWriter::SpecConstant(uint32_t spec_id, unsigned bits) {
  Id& id = spec_constants_[spec_id];
  if (id != 0) return id;
  const auto given = module_.spec_defaults.find(spec_id);
  const uint64_t value = given != module_.spec_defaults.end() ? given->second : 1;
  spirv::Words words{BitsType(bits), id = output_.NewId(), static_cast<uint32_t>(value)};
  if (bits == 64) words.push_back(static_cast<uint32_t>(value >> 32));
  Append(output_[Section::kGlobals], Op::OpSpecConstant, words);
  output_.Decorate(id, spv::Decoration::SpecId, {spec_id});
  return id;
}

Id ModuleWriter::Global(Needs& needs, spv::StorageClass storage, Id type, Id initializer) {
  spirv::Words words{output_.PointerType(storage, type), output_.NewId(), Word(storage)};
  if (initializer != 0) words.push_back(initializer);
  Append(output_[Section::kGlobals], Op::OpVariable, words);
  needs.globals.insert(words[1]);
  return words[1];
}

Id ModuleWriter::Builtin(Needs& needs, spv::BuiltIn builtin, Id type) {
  Id& id = builtins_[builtin];
  if (id == 0) {
    id = Global(needs, spv::StorageClass::Input, type);
    output_.Decorate(id, spv::Decoration::BuiltIn, {Word(builtin)});
  }
  needs.globals.insert(id);
  return id;
}

Id ModuleWriter::BlockOf(Id element, uint32_t stride, uint32_t length) {
  const Id length_id = Uint(length);
  const Id array = output_.NewId();
  const Id block = output_.NewId();
  spirv::Words& globals = output_[Section::kGlobals];
  if (length == 0) {
    Append(globals, Op::OpTypeRuntimeArray, {array, element});
  } else {
    Append(globals, Op::OpTypeArray, {array, element, length_id});
  }
  Append(globals, Op::OpTypeStruct, {block, array});
  output_.Decorate(array, spv::Decoration::ArrayStride, {stride});
  output_.Decorate(block, spv::Decoration::Block);
  Append(output_[Section::kDecorations], Op::OpMemberDecorate,
         {block, 0, Word(spv::Decoration::Offset), 0});
  return block;
}

Id ModuleWriter::PushConstants(Needs& needs, uint32_t size) {
  Id& block = push_constant_types_[size];
  if (block == 0) block = BlockOf(BitsType(32), 4, size / 4);
  return Global(needs, spv::StorageClass::PushConstant, block);
}

Id ModuleWriter::TexelBufferType() {
  return output_.Type(Op::OpTypeImage, {BitsType(32), Word(spv::Dim::Buffer), 0, 0, 0, 1,
                                        Word(spv::ImageFormat::Unknown)});
}

Id ModuleWriter::BufferVariable(Needs& needs, const ir::Variable& buffer) {
  using Kind = ir::Variable::Descriptor::Kind;
  const Id word = BitsType(32);
  if (buffer.descriptor->kind == Kind::kStorage)
    return Global(needs, spv::StorageClass::StorageBuffer, BlockOf(word, 4, 0));
  if (buffer.descriptor->kind == Kind::kTexels) {
    needs.capabilities.insert(Capability::SampledBuffer);
    return Global(needs, spv::StorageClass::UniformConstant, TexelBufferType());
  }
  // A uniform array's stride must be 16 bytes, and no device has more than 4096 such rows.
  const auto rows = static_cast<uint32_t>(std::clamp<uint64_t>((buffer.size + 15) / 16, 1, 4096));
  return Global(needs, spv::StorageClass::Uniform,
                BlockOf(output_.Type(Op::OpTypeVector, {word, 4}), 16, rows));
}

Id ModuleWriter::BoundBuffer(Needs& needs, const ir::Variable& buffer) {
  const Id id = BufferVariable(needs, buffer);
  output_.Decorate(id, spv::Decoration::DescriptorSet, {buffer.descriptor->set});
  output_.Decorate(id, spv::Decoration::Binding, {buffer.descriptor->binding});
  return id;
}

Id ModuleWriter::Callee(Needs& needs, const ir::Function& function) {
  auto& [id, own] = callees_[&function];
  if (id == 0) id = WriteFunction(*this, function, 0, own);
  needs.capabilities.insert(own.capabilities.begin(), own.capabilities.end());
  needs.features.insert(own.features.begin(), own.features.end());
  needs.globals.insert(own.globals.begin(), own.globals.end());
  return id;
}

}  // namespace clprintf2vk::writer
