#include "runner/runtime/bound_arguments.h"

#include <algorithm>
#include <cstring>

#include "clprintf2vk/cuda.h"
#include "clprintf2vk/fail.h"
#include "clprintf2vk/faults.h"
#include "runner/runtime/fit_image.h"

namespace clprintf2vk {

std::optional<std::string> WhyUnbindable(const Kernel& kernel) {
  const auto other =
      std::ranges::find(kernel.parameters, Parameter::Kind::kOtherResource, &Parameter::kind);
  if (other == kernel.parameters.end()) return std::nullopt;
  return fmt::format(
      "no argument can supply '{}' ({}); only a Vulkan program of your own can bind it",
      other->name, other->type);
}

}  // namespace clprintf2vk

namespace clprintf2vk::runtime {

using Kind = Parameter::Kind;

std::map<size_t, ImageShape> BoundArguments::ImageShapes() const {
  std::map<size_t, ImageShape> shapes;
  for (const auto& [parameter, image] : images) shapes[parameter] = image.shape;
  return shapes;
}

std::string BufferName(const Kernel& kernel, const BoundArguments::Origin& origin) {
  std::string name = ArgumentName(kernel, origin.parameter);
  return origin.field ? fmt::format("the buffer at byte {} of {}", *origin.field, name) : name;
}

ArgumentBinder::ArgumentBinder(const Kernel& kernel, size_t argument_count) : kernel_(kernel) {
  if (const auto reason = WhyUnbindable(kernel)) throw Error(ErrorCode::kUnsupported, *reason);
  if (argument_count != kernel.parameters.size()) {
    Fail(ErrorCode::kInvalidArgument, "kernel '{}' takes {} arguments, and was given {}",
         kernel.name, kernel.parameters.size(), argument_count);
  }
  bound_.block.resize(kernel.argument_block_size);
}

void ArgumentBinder::Value(size_t parameter, std::span<const std::byte> bytes) {
  const Parameter& wanted = kernel_.parameters[parameter];
  if (wanted.kind != Kind::kValue) FailWrongKind(parameter);
  if (bytes.size() != wanted.size) {
    Fail(ErrorCode::kInvalidArgument, "{} has {} bytes, and its parameter takes {}",
         ArgumentName(kernel_, parameter), bytes.size(), wanted.size);
  }
  std::ranges::copy(bytes, bound_.block.begin() + wanted.offset);
}

void ArgumentBinder::PointerInValue(size_t parameter, uint32_t offset, size_t buffer) {
  const Parameter& wanted = kernel_.parameters[parameter];
  if (uint64_t{offset} + kernel_.pointer_bits / 8 > wanted.size) {
    Fail(ErrorCode::kInvalidArgument, "{} has a pointer at offset {}, outside its {} bytes",
         ArgumentName(kernel_, parameter), offset, wanted.size);
  }
  NoteBuffer(buffer, {parameter, offset});
  bound_.pointers.push_back({wanted.offset + offset, buffer});
}

void ArgumentBinder::Buffer(size_t parameter, size_t buffer) {
  const Parameter& wanted = kernel_.parameters[parameter];
  if (wanted.kind == Kind::kValue || wanted.kind == Kind::kLocal || wanted.image ||
      wanted.is_sampler())
    FailWrongKind(parameter);
  NoteBuffer(buffer, {parameter, std::nullopt});
  if (wanted.kind == Kind::kBuffer) {
    bound_.pointers.push_back({wanted.offset, buffer});
  } else {
    bound_.descriptors.push_back({parameter, buffer});
  }
}

void ArgumentBinder::PointerInto(size_t parameter, size_t buffer, uint64_t byte) {
  if (kernel_.parameters[parameter].kind != Kind::kBuffer) FailWrongKind(parameter);
  Buffer(parameter, buffer);
  bound_.pointers.back().byte = byte;
}

void ArgumentBinder::Local(size_t parameter, uint64_t size) {
  const Parameter& wanted = kernel_.parameters[parameter];
  if (wanted.kind != Kind::kLocal || (size == 0 && wanted.type != kDynamicSharedType))
    FailWrongKind(parameter);
  bound_.local_sizes[parameter] = size;
}

void ArgumentBinder::Null(size_t parameter) const {
  if (kernel_.parameters[parameter].kind != Kind::kBuffer) FailWrongKind(parameter);
}

void ArgumentBinder::Image(size_t parameter, size_t buffer, uint64_t buffer_size,
                           const ImageShape& shape) {
  const Parameter& wanted = kernel_.parameters[parameter];
  if (!wanted.image) FailWrongKind(parameter);
  CheckImage(ArgumentName(kernel_, parameter), *wanted.image, shape, buffer_size);
  NoteBuffer(buffer, {parameter, std::nullopt});
  bound_.images[parameter] = {buffer, shape};
  if (wanted.kind != Kind::kImage) return;
  std::memcpy(&bound_.block[wanted.offset + sizeof(uint64_t)], wanted.image->Extents(shape).data(),
              wanted.size - sizeof(uint64_t));
}

void ArgumentBinder::Sampling(size_t parameter, const Sampler& sampler) {
  const Parameter& wanted = kernel_.parameters[parameter];
  const bool has_image = bound_.images.contains(parameter);
  if (has_image && wanted.kind != Kind::kCombinedTexture) {
    Fail(ErrorCode::kInvalidArgument, "{} has a sampler, which only a combined texture takes",
         ArgumentName(kernel_, parameter));
  }
  if (!has_image && !wanted.is_sampler()) FailWrongKind(parameter);
  if (sampler.addressing > Sampler::Addressing::kMirroredRepeat) {
    Fail(ErrorCode::kInvalidArgument, "{} has an addressing mode that does not exist",
         ArgumentName(kernel_, parameter));
  }
  if (wanted.kind == Kind::kSampler && !sampler.normalized &&
      sampler.addressing >= Sampler::Addressing::kRepeat) {
    Fail(ErrorCode::kInvalidArgument, "{} repeats, which needs normalized coordinates",
         ArgumentName(kernel_, parameter));
  }
  bound_.samplers[parameter] = sampler;
}

void ArgumentBinder::FailWrongKind(size_t parameter) const {
  const Parameter& wanted = kernel_.parameters[parameter];
  std::string what = "a buffer with data";
  if (wanted.kind == Kind::kValue) what = "a value of type " + wanted.type;
  if (wanted.kind == Kind::kBuffer) what = "a buffer or null";
  if (wanted.kind == Kind::kLocal) what = "a size of local memory";
  if (wanted.image) what = "an image";
  if (wanted.is_sampler()) what = "a sampler";
  Fail(ErrorCode::kInvalidArgument, "{} must be {}", ArgumentName(kernel_, parameter), what);
}

void ArgumentBinder::NoteBuffer(size_t buffer, BoundArguments::Origin origin) {
  if (buffer == bound_.buffers.size()) bound_.buffers.push_back(origin);
}

}  // namespace clprintf2vk::runtime
