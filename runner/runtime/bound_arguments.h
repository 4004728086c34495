#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "clprintf2vk/launch.h"

namespace clprintf2vk::runtime {

/// Arguments matched with a kernel's parameters, complete but for device addresses. Its buffers are
/// numbered from 0, and one that is passed twice has one number.
struct BoundArguments {
  /// The first place where a buffer was passed.
  struct Origin {
    size_t parameter = 0;
    std::optional<uint32_t> field;  ///< The offset of a pointer in a by-value struct.
  };
  /// The eight bytes at `offset` in the block hold the address of a byte of `buffer`.
  struct Pointer {
    uint32_t offset = 0;
    size_t buffer = 0;
    uint64_t byte = 0;
  };
  struct Descriptor {
    size_t parameter = 0;
    size_t buffer = 0;
  };
  struct Image {
    size_t buffer = 0;
    ImageShape shape;
  };

  std::vector<std::byte> block;
  std::vector<Origin> buffers;
  std::vector<Pointer> pointers;
  std::vector<Descriptor> descriptors;
  std::map<size_t, uint64_t> local_sizes;  ///< By parameter.
  std::map<size_t, Image> images;          ///< Likewise, a kernel's or a shader's.
  std::map<size_t, Sampler> samplers;      ///< Likewise, with those given to combined textures.

  std::map<size_t, ImageShape> ImageShapes() const;
};

/// Such as "argument 1 'out'".
std::string BufferName(const Kernel& kernel, const BoundArguments::Origin& origin);

/// Each method throws Error if its argument is of the wrong kind or size.
class ArgumentBinder {
 public:
  ArgumentBinder(const Kernel& kernel, size_t argument_count);

  void Value(size_t parameter, std::span<const std::byte> bytes);
  void PointerInValue(size_t parameter, uint32_t offset, size_t buffer);
  void Buffer(size_t parameter, size_t buffer);
  void PointerInto(size_t parameter, size_t buffer, uint64_t byte);
  void Local(size_t parameter, uint64_t size);
  void Null(size_t parameter) const;
  void Image(size_t parameter, size_t buffer, uint64_t buffer_size, const ImageShape& shape);
  /// For a sampler, or after Image for a combined texture.
  void Sampling(size_t parameter, const Sampler& sampler);

  BoundArguments Take() { return std::move(bound_); }

 private:
  [[noreturn]] void FailWrongKind(size_t parameter) const;
  void NoteBuffer(size_t buffer, BoundArguments::Origin origin);

  const Kernel& kernel_;
  BoundArguments bound_;
};

/// Binds the arguments of run.h or of runtime.h. `number_of` gives each buffer its number, and a
/// buffer that it has not seen before the next one. `size_of` gives a buffer's bytes.
template <typename Value, typename Buffer, typename Image, typename... Pointer>
BoundArguments BindArguments(const Kernel& kernel,
                             std::span<const std::variant<Value, Buffer, LocalArgument,
                                                          NullArgument, Image, Sampler, Pointer...>>
                                 arguments,
                             const auto& number_of, const auto& size_of) {
  ArgumentBinder binder(kernel, arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (const auto* value = std::get_if<Value>(&arguments[i])) {
      binder.Value(i, value->bytes);
      for (const auto& pointer : value->pointers) {
        binder.PointerInValue(i, pointer.offset, number_of(pointer.buffer));
      }
    } else if (const auto* buffer = std::get_if<Buffer>(&arguments[i])) {
      binder.Buffer(i, number_of(*buffer));
    } else if (const auto* local = std::get_if<LocalArgument>(&arguments[i])) {
      binder.Local(i, local->size);
    } else if (const auto* image = std::get_if<Image>(&arguments[i])) {
      binder.Image(i, number_of(image->buffer), size_of(image->buffer), image->shape);
      if (image->sampler) binder.Sampling(i, *image->sampler);
    } else if (const auto* sampler = std::get_if<Sampler>(&arguments[i])) {
      binder.Sampling(i, *sampler);
    } else if (std::holds_alternative<NullArgument>(arguments[i])) {
      binder.Null(i);
    } else if constexpr (sizeof...(Pointer) != 0) {
      const auto& pointer = std::get<Pointer...>(arguments[i]);
      binder.PointerInto(i, number_of(pointer.buffer), pointer.offset);
    }
  }
  return binder.Take();
}

}  // namespace clprintf2vk::runtime
