#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/arguments/array.h"

// The command line's forms of images and samplers. Each function throws UsageError.

namespace clprintf2vk {

/// What the words before an image's buffer say, as in "bgra:u8[2,2,4]".
struct ImageWords {
  std::optional<ChannelOrder> order;
  std::optional<ChannelType> type;
  std::optional<Sampler> sampler;
};

ImageWords ParseImageWords(std::span<const std::string_view> words, const Parameter& parameter);
/// The words after "sampler:".
Sampler ParseSampler(std::span<const std::string_view> words, const Parameter& parameter);

/// The image that `array` is to a parameter of this type. The array learns its channels, and the
/// pixels of a PNG file are put in their order.
ImageShape ShapeImage(Array& array, bool is_png, const ImageWords& words, const ImageType& type);

/// Such as "bgra,unorm8:u8[2,2,4]" and "sampler:normalized,repeat,linear", which read back as
/// these.
std::string SpellImage(const ImageShape& shape, const ImageType& type);
std::string SpellSampler(const Sampler& sampler);

/// A buffer that ShapeImage accepts for the type.
std::string ExampleImage(const ImageType& type);

}  // namespace clprintf2vk
