#include "translator/abi/check_reflection.h"

#include <algorithm>

#include "clprintf2vk/fail.h"
#include "translator/abi/record.h"

namespace clprintf2vk::metadata {
namespace {

constexpr uint32_t kMaxPushConstantBytes = 4096;
constexpr uint32_t kMaxArgumentBlockBytes = 16 << 20;
constexpr uint64_t kMaxMemoryBytes = uint64_t{1} << 32;
constexpr uint32_t kMaxDescriptorSets = 256;
constexpr uint32_t kMaxComponents = 16;
constexpr uint32_t kAddressBytes = 8;

void Require(bool holds, std::string_view subject) {
  if (!holds) FailDamaged(fmt::format("{} is out of range", subject));
}

bool Fits(uint64_t offset, uint64_t size, uint64_t room) {
  return offset <= room && size <= room - offset;
}

bool IsWidth(uint32_t bits, bool is_float) {
  return is_float ? bits == 16 || bits == 32 || bits == 64 : bits >= 1 && bits <= 64;
}

void CheckImage(const Parameter& parameter, const Kernel& kernel) {
  using enum Parameter::Kind;
  const bool is_image = parameter.kind == kImage || parameter.kind == kStorageImage ||
                        parameter.kind == kTexture || parameter.kind == kCombinedTexture;
  Require(parameter.image.has_value() == is_image, "the kind of an image parameter");
  if (!parameter.image) return;
  const ImageType& image = *parameter.image;
  Require(image.coordinates() <= 3, "the number of an image's coordinates");
  Require(!image.format || image.format->is_valid(), "an image's format");
  Require(parameter.kind != kImage ||
              (parameter.size == kAddressBytes + sizeof(uint32_t) * image.coordinates() &&
               Fits(parameter.offset, parameter.size, kernel.argument_block_size)),
          "an image's place in the argument block");
}

/// `room` has no value for the field of a buffer's element, which has no place.
void CheckField(const Field& field, std::optional<uint32_t> room) {
  Require(IsWidth(field.bits, field.kind == ScalarKind::kFloat), "a field's width");
  const uint32_t bytes = (field.bits + 7) / 8;
  Require(!room || Fits(field.offset, bytes, *room), "a field's offset");
}

void CheckSampling(const Sampling& sampling, const std::vector<Parameter>& parameters) {
  using enum Parameter::Kind;
  Require(std::max(sampling.texture, sampling.sampler) < parameters.size(), "a sampled parameter");
  const Parameter::Kind sampler = parameters[sampling.sampler].kind;
  Require(parameters[sampling.texture].image &&
              (sampler == kTextureSampler || sampler == kCombinedTexture),
          "the kind of a sampled parameter");
}

void CheckStruct(const StructLayout& layout) {
  Require(layout.size <= StructLayout::kMaxBytes && !layout.members.empty(), "a struct's size");
  for (const BlockMember& member : layout.members) {
    Require(!member.fields.empty(), "the size of a struct's member");
    for (const Field& field : member.fields) CheckField(field, layout.size);
  }
}

void CheckParameter(const Parameter& parameter, const Kernel& kernel) {
  using enum Parameter::Kind;
  CheckImage(parameter, kernel);
  if (parameter.pointee) CheckStruct(*parameter.pointee);
  for (const Field& field : parameter.fields)
    CheckField(field, parameter.kind == kValue ? std::optional(parameter.size) : std::nullopt);
  for (const BlockMember& member : parameter.members) {
    Require(parameter.size <= kMaxArgumentBlockBytes, "a uniform block's size");
    for (const Field& field : member.fields) CheckField(field, parameter.size);
  }
  for (const uint32_t offset : parameter.padding) Require(offset < parameter.size, "padding");
  if (parameter.kind == kValue || parameter.kind == kBuffer) {
    const uint32_t size = parameter.kind == kValue ? parameter.size : kAddressBytes;
    Require(Fits(parameter.offset, size, kernel.argument_block_size), "a parameter's offset");
  }
  Require(parameter.set < kMaxDescriptorSets, "a descriptor set");
}

void CheckKernel(const Kernel& kernel) {
  Require(kernel.push_constant_size <= kMaxPushConstantBytes, "the size of the push constants");
  Require(kernel.argument_block_size <= kMaxArgumentBlockBytes, "the argument block's size");
  Require(
      !kernel.argument_block_offset || Fits(*kernel.argument_block_offset,
                                            kernel.argument_block_size, kernel.push_constant_size),
      "the argument block's offset");
  for (const Parameter& parameter : kernel.parameters) CheckParameter(parameter, kernel);
  for (const Sampling& sampling : kernel.samplings) CheckSampling(sampling, kernel.parameters);
  for (const LaunchField& field : kernel.launch_fields) {
    Require(field.dimension < 3 && (field.size == 4 || field.size == 8) &&
                Fits(field.offset, field.size, kernel.push_constant_size),
            "a launch field");
  }
  for (const LaunchConstant& constant : kernel.launch_constants) {
    Require(constant.dimension < 3, "a launch constant's dimension");
  }
  if (kernel.required_local_size) {
    for (const uint32_t size : *kernel.required_local_size) Require(size > 0, "the local size");
  }
  Require(kernel.pointer_bits == 32 || kernel.pointer_bits == 64, "the width of pointers");
  Require(kernel.required_subgroup_size != 0U, "the subgroup size");
  Require(kernel.local_memory_size <= kMaxMemoryBytes, "the size of local memory");
  for (const CheckedVariable& variable : kernel.checked_variables) {
    Require(!variable.parameter || *variable.parameter < kernel.parameters.size(),
            "a checked variable's parameter");
  }
  const auto require_image = [&](uint32_t parameter) {
    Require(parameter < kernel.parameters.size() &&
                kernel.parameters[parameter].kind == Parameter::Kind::kImage,
            "a checked image access's parameter");
  };
  for (const CheckedImageAccess& access : kernel.checked_image_accesses)
    require_image(access.parameter);
  for (const CheckedPlace& place : kernel.checked_places) {
    if (place.image) require_image(*place.image);
  }
  if (!kernel.shadow) return;
  const Shadow& shadow = *kernel.shadow;
  std::ranges::for_each(shadow.written_images, require_image);
  Require(shadow.granule != 0 && shadow.group_bytes <= kMaxMemoryBytes, "the size of the shadow");
  Require(shadow.buffer_uses.empty() || shadow.buffer_uses.size() == kernel.parameters.size(),
          "the uses of buffers");
  for (const uint32_t offset : shadow.written_pointers)
    Require(Fits(offset, kAddressBytes, kernel.argument_block_size), "a written pointer");
}

void CheckProgramData(const Reflection& reflection) {
  Require(reflection.program_data_size <= kMaxMemoryBytes, "the size of the program data");
  for (const Kernel& kernel : reflection.kernels) {
    Require(
        !kernel.table_words || (!reflection.program_variables.empty() && *kernel.table_words != 0 &&
                                *kernel.table_words <= (reflection.program_data_size + 3) / 4),
        "the words of the tables");
  }
  for (const ProgramVariable& variable : reflection.program_variables) {
    Require(Fits(variable.offset, variable.size, reflection.program_data_size) &&
                variable.initializer.size() <= variable.size,
            "a program variable");
    for (const ProgramVariable::Relocation& relocation : variable.relocations) {
      Require(Fits(relocation.offset, kAddressBytes, variable.size) &&
                  relocation.target < reflection.program_variables.size(),
              "a relocation");
    }
  }
}

void CheckSite(const PrintSite& site) {
  using enum PrintOperand::Kind;
  for (const PrintOperand& operand : site.operands) {
    Require(IsWidth(operand.bits, operand.kind == kFloat), "a printf operand's width");
    Require(operand.components >= 1 && operand.components <= kMaxComponents,
            "a printf operand's vector size");
    Require(operand.kind != kKnownString || !operand.strings.empty(), "a list of strings");
  }
}

}  // namespace

void CheckReflection(const Reflection& reflection) {
  Require(!reflection.kernels.empty(), "the number of kernels");
  for (const Kernel& kernel : reflection.kernels) CheckKernel(kernel);
  for (const SpecConstant& constant : reflection.spec_constants) {
    Require(IsWidth(constant.bits, constant.kind == ScalarKind::kFloat),
            "a specialization constant's width");
  }
  CheckProgramData(reflection);
  Require(reflection.sites.size() <= kFaultSite, "the number of printf calls");
  for (const PrintSite& site : reflection.sites) CheckSite(site);
}

void FailDamaged(std::string_view cause) {
  Fail(ErrorCode::kInvalidModule,
       "the translated module's metadata is damaged: {}\n  note: translate the original again",
       cause);
}

}  // namespace clprintf2vk::metadata
