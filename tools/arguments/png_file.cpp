#include "tools/arguments/png_file.h"

#include <png.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tools/arguments/usage_error.h"

namespace clprintf2vk {
namespace {

constexpr NumberType kDouble{NumberType::Kind::kFloat, 64};
constexpr uint64_t kMaxPictureBytes = uint64_t{4} << 30;
/// Deflate shrinks nothing by more than this, so a larger picture is not in the file.
constexpr uint64_t kMaxCompression = 1040;
constexpr std::string_view kRgba = "rgba";

[[noreturn]] void OnError(png_structp, png_const_charp message) {
  Fail(ErrorCode::kInvalidData, "not a valid PNG image: {}", message);
}

void OnWarning(png_structp, png_const_charp) {}

/// libpng's state for reading or writing one file.
class Codec {
 public:
  explicit Codec(bool writes)
      : png((writes ? png_create_write_struct : png_create_read_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, OnError, OnWarning)),
        info(png_create_info_struct(png)),
        writes_(writes) {
    if (info == nullptr) Fail(ErrorCode::kOutOfMemory, "libpng could not start");
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() {
    if (writes_) {
      png_destroy_write_struct(&png, &info);
    } else {
      png_destroy_read_struct(&png, &info, nullptr);
    }
  }

  png_structp png;
  png_infop info;

 private:
  bool writes_;
};

void TakeBytes(png_structp png, png_bytep bytes, size_t size) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (size > rest.size()) png_error(png, "the file ends too soon");
  std::copy_n(rest.begin(), size, bytes);
  rest.remove_prefix(size);
}

void AppendBytes(png_structp png, png_bytep bytes, size_t size) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(bytes, bytes + size);
}

png_bytep RowOf(Array& picture, uint64_t y) {
  const uint64_t row_bytes = picture.bytes.size() / picture.shape[0];
  return reinterpret_cast<png_bytep>(&picture.bytes[y * row_bytes]);
}

uint64_t ChannelCount(const Array& picture) {
  return picture.shape.size() > 2 ? picture.shape[2] : 1;
}

uint64_t Brightest(NumberType type) { return (uint64_t{1} << type.bits) - 1; }

/// Unsigned samples in PNG's order.
Array ToSamples(const Array& array) {
  const bool is_float = array.type.kind == NumberType::Kind::kFloat;
  Array samples{{NumberType::Kind::kUnsigned, is_float ? 16 : array.type.bits}, {}, array.shape};
  const uint64_t count = ChannelCount(array);
  for (size_t i = 0; i < array.size(); ++i) {
    const size_t place = array.channels.find(kRgba[i % count]);
    uint64_t bits = array[place < count ? i - i % count + place : i];
    if (is_float) {
      const auto value = std::bit_cast<double>(ConvertNumber(bits, array.type, kDouble).bits);
      bits = value > 0 ? std::lrint(std::min(value, 1.0) * UINT16_MAX) : 0;
    }
    samples.Append(bits);
  }
  return samples;
}

}  // namespace

Array ParsePng(std::string_view file) {
  const uint64_t file_size = file.size();
  const Codec codec(/*writes=*/false);
  png_structp png = codec.png;
  png_set_read_fn(png, &file, TakeBytes);
  png_read_info(png, codec.info);
  const uint64_t height = png_get_image_height(png, codec.info);
  const uint64_t width = png_get_image_width(png, codec.info);
  if (png_get_rowbytes(png, codec.info) > file_size * kMaxCompression / height)
    png_error(png, "the file is too short for its size");

  png_set_expand(png);
  png_set_swap(png);
  const bool is_grey = png_get_color_type(png, codec.info) == PNG_COLOR_TYPE_GRAY &&
                       png_get_valid(png, codec.info, PNG_INFO_tRNS) == 0;
  if (!is_grey) {
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
  }
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, codec.info);
  const uint64_t row_bytes = png_get_rowbytes(png, codec.info);
  if (row_bytes > kMaxPictureBytes / height) {
    Fail(ErrorCode::kLimitExceeded, "{} x {} pixels are beyond the limit of {} bytes", width,
         height, kMaxPictureBytes);
  }

  Array picture{{NumberType::Kind::kUnsigned, png_get_bit_depth(png, codec.info)},
                std::string(height * row_bytes, '\0'),
                {height, width}};
  if (!is_grey) picture.shape.push_back(kRgba.size());
  for (int pass = 0; pass < passes; ++pass) {
    for (uint64_t y = 0; y < height; ++y) png_read_row(png, RowOf(picture, y), nullptr);
  }
  png_read_end(png, nullptr);
  return picture;
}

Array ArrangeChannels(const Array& picture, std::string_view channels) {
  const uint64_t count = ChannelCount(picture);
  const uint64_t opaque = picture.type.kind == NumberType::Kind::kFloat
                              ? RequireNumber("1", picture.type)
                              : Brightest(picture.type);
  Array arranged{picture.type, {}, {picture.shape[0], picture.shape[1], channels.size()}};
  for (size_t first = 0; first < picture.size(); first += count) {
    for (const char channel : channels) {
      const size_t place = std::min(kRgba.find(channel), kRgba.size() - 1);
      const bool is_alpha = kRgba[place] == 'a';
      arranged.Append(count > 1 ? picture[first + place] : is_alpha ? opaque : picture[first]);
    }
  }
  return arranged;
}

Array NormalizeSamples(const Array& picture) {
  const auto brightest = static_cast<double>(Brightest(picture.type));
  Array normalized{kDouble, {}, picture.shape};
  for (size_t i = 0; i < picture.size(); ++i) {
    normalized.Append(std::bit_cast<uint64_t>(static_cast<double>(picture[i]) / brightest));
  }
  return normalized;
}

void CheckFitsPng(const Array& array) {
  if (array.record) FailUsage("a PNG file takes numbers, and not structs");
  if (array.shape.size() < 2 || array.shape.size() > 3 || ChannelCount(array) > kRgba.size() ||
      std::ranges::max(array.shape) > PNG_UINT_31_MAX) {
    FailUsage("a PNG file takes the shape [H,W], or [H,W,C] with up to 4 channels");
  }
  if (array.channels.size() > ChannelCount(array)) FailUsage("a PNG file takes no packed texels");
  if (array.type.kind != NumberType::Kind::kFloat &&
      (array.type.kind != NumberType::Kind::kUnsigned || array.type.bits > 16)) {
    FailUsage("a PNG file takes u8, u16 or floats, and not {}", array.type.name());
  }
}

std::string FormatPng(const Array& array) {
  constexpr int kColorTypes[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGB_ALPHA};
  CheckFitsPng(array);
  Array samples = ToSamples(array);
  std::string file;
  const Codec codec(/*writes=*/true);
  png_set_write_fn(codec.png, &file, AppendBytes, [](png_structp) {});
  png_set_IHDR(codec.png, codec.info, samples.shape[1], samples.shape[0],
               static_cast<int>(samples.type.bits), kColorTypes[ChannelCount(samples) - 1],
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(codec.png, codec.info);
  png_set_swap(codec.png);
  for (uint64_t y = 0; y < samples.shape[0]; ++y) png_write_row(codec.png, RowOf(samples, y));
  png_write_end(codec.png, nullptr);
  return file;
}

}  // namespace clprintf2vk
