#include "runner/bound_arguments.h"

#include <algorithm>
#include <utility>

#include "clprintf2vk/fail.h"

namespace clprintf2vk {
namespace {

size_t AddBuffer(BoundArguments& bound, const BufferArgument& buffer, std::string name) {
  for (size_t i = 0; i < bound.buffers.size(); ++i) {
    BoundArguments::Buffer& earlier = bound.buffers[i];
    if (buffer.data.empty() || earlier.data.empty()) continue;
    if (earlier.data.data() == buffer.data.data()) {
      if (buffer.data.size() > earlier.data.size()) earlier.data = buffer.data;
      earlier.read_back |= buffer.read_back;
      return i;
    }
  }
  bound.buffers.push_back({buffer.data, buffer.read_back, std::move(name)});
  return bound.buffers.size() - 1;
}

/// Separate copies of overlapping memory would each miss the other's writes.
void RefuseOverlaps(std::vector<BoundArguments::Buffer> buffers) {
  std::erase_if(buffers, [](const auto& buffer) { return buffer.data.empty(); });
  std::ranges::sort(buffers, {}, [](const auto& buffer) { return buffer.data.data(); });
  for (size_t i = 1; i < buffers.size(); ++i) {
    const std::span<std::byte> before = buffers[i - 1].data;
    if (std::less()(buffers[i].data.data(), before.data() + before.size())) {
      Fail(ErrorCode::kSystem, "{} starts inside {}\n  note: pass the same buffer and an offset",
           buffers[i].name, buffers[i - 1].name);
    }
  }
}

void BindValue(BoundArguments& bound, const Parameter& parameter, const ValueArgument& value,
               const std::string& name) {
  if (value.bytes.size() != parameter.size) {
    Fail(ErrorCode::kSystem, "{} has {} bytes, and its parameter takes {}", name,
         value.bytes.size(), parameter.size);
  }
  std::ranges::copy(value.bytes, bound.block.begin() + parameter.offset);
  for (const ValueArgument::Pointer& pointer : value.pointers) {
    if (pointer.offset + sizeof(uint64_t) > parameter.size) {
      Fail(ErrorCode::kSystem, "{} has a pointer at offset {}, outside its {} bytes", name,
           pointer.offset, parameter.size);
    }
    const std::string field = fmt::format("the buffer at byte {} of {}", pointer.offset, name);
    bound.pointers.push_back(
        {parameter.offset + pointer.offset, AddBuffer(bound, pointer.buffer, field)});
  }
}

}  // namespace

BoundArguments BindArguments(const Kernel& kernel, std::span<const Argument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    Fail(ErrorCode::kSystem, "kernel '{}' takes {} arguments, and was given {}", kernel.name,
         kernel.parameters.size(), arguments.size());
  }
  BoundArguments bound;
  bound.block.resize(kernel.argument_block_size);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string name = ArgumentName(kernel, i);
    const auto* value = std::get_if<ValueArgument>(&arguments[i]);
    const auto* buffer = std::get_if<BufferArgument>(&arguments[i]);
    const auto* local = std::get_if<LocalArgument>(&arguments[i]);
    switch (parameter.kind) {
      case Parameter::Kind::kValue:
        if (value == nullptr)
          Fail(ErrorCode::kSystem, "{} must be a value of type {}", name, parameter.type);
        BindValue(bound, parameter, *value, name);
        break;
      case Parameter::Kind::kBuffer:
        if (std::holds_alternative<NullArgument>(arguments[i])) break;
        if (buffer == nullptr) Fail(ErrorCode::kSystem, "{} must be a buffer or null", name);
        bound.pointers.push_back({parameter.offset, AddBuffer(bound, *buffer, name)});
        break;
      case Parameter::Kind::kLocal:
        if (local == nullptr || local->size == 0)
          Fail(ErrorCode::kSystem, "{} must be a size of local memory", name);
        bound.local_sizes[i] = local->size;
        break;
      case Parameter::Kind::kStorageBuffer:
      case Parameter::Kind::kUniformBuffer:
        if (buffer == nullptr || buffer->data.empty())
          Fail(ErrorCode::kSystem, "{} must be a buffer with data", name);
        bound.descriptors.push_back({i, AddBuffer(bound, *buffer, name)});
        break;
    }
  }
  RefuseOverlaps(bound.buffers);
  return bound;
}

}  // namespace clprintf2vk
