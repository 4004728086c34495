#include "tools/arguments/image_argument.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "tools/arguments/png_file.h"
#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

using Kind = NumberType::Kind;

constexpr std::string_view kSamplerWords =
    "normalized or unnormalized; none, clamp_to_edge, clamp, repeat or mirrored_repeat; and "
    "nearest or linear";
/// By Sampler::Addressing.
constexpr std::array<std::string_view, 5> kAddressingWords = {"none", "clamp_to_edge", "clamp",
                                                              "repeat", "mirrored_repeat"};
/// By the number of channels.
constexpr std::array kPlainOrders = {ChannelOrder::kR, ChannelOrder::kRg, ChannelOrder::kRgb,
                                     ChannelOrder::kRgba};

template <typename Enum>
std::vector<Enum> ValuesUpTo(Enum last) {
  std::vector<Enum> values;
  for (uint32_t i = 0; i <= static_cast<uint32_t>(last); ++i) {
    if (!NameOf(static_cast<Enum>(i)).empty()) values.push_back(static_cast<Enum>(i));
  }
  return values;
}

const std::vector<ChannelOrder>& AllOrders() {
  static const std::vector<ChannelOrder> kOrders = ValuesUpTo(ChannelOrder::kAbgr);
  return kOrders;
}

const std::vector<ChannelType>& AllTypes() {
  static const std::vector<ChannelType> kTypes = ValuesUpTo(ChannelType::kUnorm1010102);
  return kTypes;
}

template <typename Enum>
std::string ListNames(const std::vector<Enum>& values) {
  std::string list;
  for (const Enum value : values) list.append(list.empty() ? "" : ", ").append(NameOf(value));
  return list;
}

template <typename T>
void SetOnce(std::optional<T>& choice, T value, std::string_view word) {
  if (choice && *choice != value) FailUsage("{} contradicts an earlier word", Quoted(word));
  choice = value;
}

/// Returns whether `word` names one of `values`.
template <typename Enum>
bool Choose(std::optional<Enum>& choice, const std::vector<Enum>& values, std::string_view word) {
  const auto named = std::ranges::find(values, word, [](Enum value) { return NameOf(value); });
  if (named != values.end()) SetOnce(choice, *named, word);
  return named != values.end();
}

class SamplerWords {
 public:
  /// Returns whether `word` is a sampler's.
  bool Take(std::string_view word) {
    const size_t mode = std::ranges::find(kAddressingWords, word) - kAddressingWords.begin();
    if (mode < kAddressingWords.size()) {
      SetOnce(addressing_, static_cast<Sampler::Addressing>(mode), word);
    } else if (word == "normalized" || word == "unnormalized") {
      SetOnce(normalized_, word == "normalized", word);
    } else if (word == "linear" || word == "nearest") {
      SetOnce(linear_, word == "linear", word);
    } else {
      return false;
    }
    return true;
  }

  /// Only normalized coordinates can repeat, so the one word implies the other. They are also
  /// what a shader expects.
  Sampler sampler(const Parameter& parameter) const {
    const Sampler::Addressing addressing = addressing_.value_or(Sampler::Addressing::kNone);
    return {normalized_.value_or(parameter.is_descriptor() ||
                                 addressing >= Sampler::Addressing::kRepeat),
            addressing, linear_.value_or(false)};
  }

 private:
  std::optional<bool> normalized_;
  std::optional<Sampler::Addressing> addressing_;
  std::optional<bool> linear_;
};

NumberType ElementOf(ChannelType type) {
  using enum ChannelType;
  const ImageFormat format{.type = type};
  const uint32_t bits = 8 * format.element_bytes();
  if (type == kHalf || type == kFloat) return {Kind::kFloat, bits};
  const bool is_signed =
      type == kSnorm8 || type == kSnorm16 || format.texels() == TexelKind::kSigned;
  return {is_signed ? Kind::kSigned : Kind::kUnsigned, bits};
}

bool IsPacked(ChannelType type) { return ImageFormat{.type = type}.elements() == 1; }

/// Normalized types come first, and so win where the kernel leaves it open.
ChannelType ChooseType(NumberType element, TexelKind texels) {
  std::vector<ChannelType> types = AllTypes();
  std::erase_if(types, [&](ChannelType type) {
    return IsPacked(type) || !ImageFormat{.type = type}.Suits(texels);
  });
  const auto found = std::ranges::find(types, element, ElementOf);
  if (found != types.end()) return *found;
  std::vector<std::string> names;
  for (const ChannelType type : types) {
    const std::string name = ElementOf(type).name();
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  FailUsage("its image takes elements of {}, and not {}", fmt::join(names, ", "), element.name());
}

/// Such as "H,W".
std::string NameExtents(const ImageType& type) {
  const std::string_view axes = "D,H,W";
  return fmt::format("{}{}", type.is_arrayed ? "LAYERS," : "",
                     axes.substr(axes.size() + 1 - 2 * size_t{type.axes()}));
}

ChannelOrder ChooseOrder(uint64_t channels, ChannelType channel_type, const ImageType& type) {
  if (channel_type == ChannelType::kUnorm1010102) return ChannelOrder::kRgba;
  if (IsPacked(channel_type)) return ChannelOrder::kRgb;
  return type.is_depth ? ChannelOrder::kDepth : kPlainOrders.at(channels - 1);
}

/// A letter for each of three or four channels, and otherwise none.
std::string_view ColourChannels(ChannelOrder order) {
  if (ImageFormat{.order = order}.elements() < 3) return {};
  const std::string_view name = NameOf(order);
  return name.substr(name.starts_with('s') ? 1 : 0);
}

}  // namespace

ImageWords ParseImageWords(std::span<const std::string_view> words, const Parameter& parameter) {
  ImageWords parsed;
  SamplerWords sampler;
  for (const std::string_view word : words) {
    if (Choose(parsed.order, AllOrders(), word) || Choose(parsed.type, AllTypes(), word)) continue;
    if (parameter.kind != Parameter::Kind::kCombinedTexture || !sampler.Take(word)) {
      FailUsage(
          "{} is no channel order or type\n  note: the orders are {}\n  note: the types are {}",
          Quoted(word), ListNames(AllOrders()), ListNames(AllTypes()));
    }
    parsed.sampler = sampler.sampler(parameter);
  }
  return parsed;
}

Sampler ParseSampler(std::span<const std::string_view> words, const Parameter& parameter) {
  SamplerWords parsed;
  for (const std::string_view word : words) {
    if (!parsed.Take(word))
      FailUsage("a sampler takes {}; and not {}", kSamplerWords, Quoted(word));
  }
  return parsed.sampler(parameter);
}

ImageShape ShapeImage(Array& array, bool is_png, const ImageWords& words, const ImageType& type) {
  std::optional<ChannelOrder> order = words.order;
  std::optional<ChannelType> channel_type = words.type;
  if (type.format && !order) order = type.format->order;
  if (type.format && !channel_type) channel_type = type.format->type;
  if (is_png && (type.axes() != 2 || type.is_arrayed))
    FailUsage("a PNG file is a 2-D image, and this one has the shape [{}]", NameExtents(type));
  if (is_png && order && !ColourChannels(*order).empty())
    array = ArrangeChannels(array, ColourChannels(*order));

  std::vector<uint64_t> extents = array.shape;
  if (extents.empty()) extents = {array.size()};
  const uint64_t channels = extents.size() == type.coordinates() + 1 ? extents.back() : 1;
  if (extents.size() == type.coordinates() + 1) extents.pop_back();
  if (extents.size() != type.coordinates() || channels > kPlainOrders.size()) {
    FailUsage("its image has the shape [{0}], or [{0},C] with up to 4 channels, and not [{1}]",
              NameExtents(type),
              array.shape.empty() ? fmt::to_string(array.size())
                                  : fmt::to_string(fmt::join(array.shape, ",")));
  }
  if (std::ranges::max(extents) > UINT32_MAX) FailUsage("the image is too large");

  if (!channel_type) channel_type = ChooseType(array.type, type.texels);
  const ImageFormat format{order.value_or(ChooseOrder(channels, *channel_type, type)),
                           *channel_type};
  if (!format.is_valid()) FailUsage("there is no image format '{}'", format.name());
  if (array.type != ElementOf(format.type) || channels != format.elements()) {
    FailUsage("a texel of the format '{}' is {} of {}, and not {} of {}", format.name(),
              format.elements(), ElementOf(format.type).name(), channels, array.type.name());
  }
  array.channels = ColourChannels(format.order);

  ImageShape shape{format};
  std::ranges::reverse(extents);
  shape.width = extents[0];
  if (type.axes() > 1) shape.height = extents[1];
  if (type.axes() > 2) shape.depth = extents[2];
  if (type.is_arrayed) shape.layers = extents.back();
  return shape;
}

std::string SpellImage(const ImageShape& shape, const ImageType& type) {
  const ImageFormat& format = shape.format;
  const std::array<uint32_t, 3> all = type.Extents(shape);
  std::vector<uint32_t> extents;
  for (size_t i = type.coordinates(); i-- > 0;) extents.push_back(all.at(i));
  if (format.elements() > 1) extents.push_back(format.elements());
  return fmt::format("{},{}:{}[{}]", NameOf(format.order), NameOf(format.type),
                     ElementOf(format.type).name(), fmt::join(extents, ","));
}

std::string SpellSampler(const Sampler& sampler) {
  return fmt::format("sampler:{},{},{}", sampler.normalized ? "normalized" : "unnormalized",
                     kAddressingWords.at(static_cast<size_t>(sampler.addressing)),
                     sampler.linear ? "linear" : "nearest");
}

std::string ExampleImage(const ImageType& type) {
  ImageFormat format{type.is_depth ? ChannelOrder::kDepth : ChannelOrder::kRgba,
                     ChannelType::kFloat};
  if (!format.Suits(type.texels)) format.type = ChannelType::kUnsigned32;
  if (!format.Suits(type.texels)) format.type = ChannelType::kSigned32;
  format = type.format.value_or(format);
  std::vector<uint32_t> extents(type.coordinates(), 16);
  if (format.elements() > 1) extents.push_back(format.elements());
  return fmt::format("{}[{}]", ElementOf(format.type).name(), fmt::join(extents, ","));
}

}  // namespace clprintf2vk
