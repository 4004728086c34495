// Images, samplers and PNG files on vk-run's command line.

#include <gmock/gmock.h>

#include "tests/support/kernels.h"
#include "tests/support/programs.h"
#include "tools/arguments/data_file.h"
#include "tools/arguments/parse_argument.h"
#include "tools/arguments/text_table.h"

namespace clprintf2vk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Dimensions = ImageType::Dimensions;

/// 3 x 1: white, black, white.
constexpr std::string_view kOneBitGrey =
    "89504e470d0a1a0a0000000d4948445200000003000000010100000000339b29190000000a49444154789c635800"
    "0000a200a1dc8db1cc0000000049454e44ae426082";
/// 2 x 1: 4,5,6 and then 1,2,3 with an alpha of 128.
constexpr std::string_view kPalette =
    "89504e470d0a1a0a0000000d4948445200000002000000010203000000894c971900000006504c54450102030405"
    "0695536f480000000174524e5380ad5e5b460000000a49444154789c63700000004200412937f4ef000000004945"
    "4e44ae426082";
/// 1 x 1: 258,772,65535, with a gamma of 1.
constexpr std::string_view kDeepRgb =
    "89504e470d0a1a0a0000000d4948445200000001000000011002000000c0e78f9d0000000467414d41000186a031"
    "e8965f0000000f49444154789c6360646266f9ff1f00032c020951984d320000000049454e44ae426082";
/// 1 x 1: 51 with an alpha of 102.
constexpr std::string_view kGreyWithAlpha =
    "89504e470d0a1a0a0000000d4948445200000001000000010804000000b51c0c020000000b49444154789c63304e"
    "030000cf009a0bf5dc220000000049454e44ae426082";
/// 2 x 2: 1,2 above 3,4.
constexpr std::string_view kInterlacedGrey =
    "89504e470d0a1a0a0000000d494844520000000200000002080000000120da626e0000000f49444154789c636064"
    "606260660100001f000b9362c4540000000049454e44ae426082";

std::string FromHex(std::string_view hex) {
  std::string bytes;
  for (size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  return bytes;
}

ParsedArgument Parse(std::string_view text, ImageType type = {}, const std::string& file = {}) {
  return ParseArgument(text, {.kind = Parameter::Kind::kImage, .image = type},
                       {.read_file = [&](const std::string&) { return file; }});
}

ImageShape ShapeOf(std::string_view text, ImageType type = {}) {
  return std::get<ImageArgument>(Parse(text, type).argument).shape;
}

std::string Table(std::string_view text, const std::string& file) {
  return FormatTextTable(Parse(text, {}, file).buffers.front(), ' ');
}

TEST(ImageArgumentTest, TheParameterDecidesWhatAShapeMeans) {
  const ImageFormat one{ChannelOrder::kR, ChannelType::kFloat};
  const ImageFormat four{ChannelOrder::kRgba, ChannelType::kFloat};
  EXPECT_EQ(ShapeOf("f32[3,4]"), (ImageShape{one, 4, 3}));
  EXPECT_EQ(ShapeOf("f32[3,4]", {Dimensions::k1D}), (ImageShape{four, 3}));
  EXPECT_EQ(ShapeOf("f32[]=1,2", {Dimensions::kBuffer}), (ImageShape{one, 2}));
  EXPECT_EQ(ShapeOf("f32[3,4]", {Dimensions::k1D, true}), (ImageShape{one, 4, 1, 1, 3}));
  EXPECT_EQ(ShapeOf("f32[2,3,4]"), (ImageShape{four, 3, 2}));
  EXPECT_EQ(ShapeOf("f32[2,3,4]", {Dimensions::k3D}), (ImageShape{one, 4, 3, 2}));
  EXPECT_EQ(ShapeOf("f32[5,2,3,4]", {Dimensions::k2D, true}), (ImageShape{four, 3, 2, 1, 5}));
}

TEST(ImageArgumentTest, TheKernelOrAWordDecidesTheFormat) {
  EXPECT_EQ(ShapeOf("u8[1,1,4]", {.texels = TexelKind::kFloat}).format.name(), "rgba unorm8");
  EXPECT_EQ(ShapeOf("i16[1,1,2]", {.texels = TexelKind::kFloat}).format.name(), "rg snorm16");
  EXPECT_EQ(ShapeOf("u8[1,1]", {.texels = TexelKind::kInteger}).format.name(), "r unsigned8");
  EXPECT_EQ(ShapeOf("i32[1,1]").format.name(), "r signed32");
  EXPECT_EQ(ShapeOf("u16[1,1]", {.is_depth = true}).format.name(), "depth unorm16");
  EXPECT_EQ(ShapeOf("sbgra:u8[1,1,4]").format.name(), "sbgra unorm8");
  EXPECT_EQ(ShapeOf("unorm565:u16[1,1]").format.name(), "rgb unorm565");
  EXPECT_EQ(ShapeOf("argb,unsigned8:u8[1,1,4]").format.name(), "argb unsigned8");
}

TEST(ImageArgumentTest, MistakesAreNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"7", "it takes an image"},
      {"f32[8]", "the shape [H,W], or [H,W,C]"},
      {"f32[2,2,5]", "up to 4 channels"},
      {"f64[2,2]", "and not f64"},
      {"u32[2,2]", "and not u32"},
      {"bgra:u8[2,2]", "is 4 of u8, and not 1 of u8"},
      {"srgba:f32[2,2,4]", "no image format 'srgba float'"},
      {"cmyk:u8[2,2,4]", "'cmyk' is no channel order"},
      {"rgba,bgra:u8[2,2,4]", "contradicts"},
      {"u8[1,3,4]=@a.png", "has the shape [1,3]"},
  };
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { Parse(mistake.first, {.texels = TexelKind::kFloat}, FromHex(kOneBitGrey)); },
                ThrowsMessage<Error>(HasSubstr(mistake.second)));
  }
}

TEST(ImageArgumentTest, ASamplersWordsMayBeLeftOut) {
  using enum Sampler::Addressing;
  const auto parse = [](std::string_view text) {
    return std::get<Sampler>(ParseArgument(text, {.kind = Parameter::Kind::kSampler}, {}).argument);
  };
  EXPECT_EQ(parse("sampler:"), (Sampler{false, kNone, false}));
  EXPECT_EQ(parse("sampler:linear,clamp"), (Sampler{false, kClamp, true}));
  EXPECT_EQ(parse("sampler:mirrored_repeat"), (Sampler{true, kMirroredRepeat, false}));
  EXPECT_THAT([&] { parse("sampler:cubic"); }, ThrowsMessage<Error>(HasSubstr("not 'cubic'")));
}

TEST(PngTest, ReadsEachKindOfFile) {
  EXPECT_EQ(Table("@a.png", FromHex(kOneBitGrey)), "255 0 255\n");
  EXPECT_EQ(Table("@a.png", FromHex(kInterlacedGrey)), "1 2\n3 4\n");
  EXPECT_EQ(Table("@a.png", FromHex(kPalette)), "4 5 6 255\n1 2 3 128\n");
  EXPECT_EQ(Table("@a.png", FromHex(kDeepRgb)), "258 772 65535 65535\n");
  EXPECT_EQ(Table("f32[]=@a.png", FromHex(kGreyWithAlpha)), "0.2 0.2 0.2 0.4\n");
  EXPECT_EQ(Table("abgr:@a.png", FromHex(kPalette)), "255 6 5 4\n128 3 2 1\n");
  EXPECT_EQ(Table("srgb:@a.png", FromHex(kPalette)), "4 5 6\n1 2 3\n");
}

TEST(PngTest, ADamagedFileIsRefused) {
  const std::string file = FromHex(kPalette);
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT([&] { Table("@a.png", file.substr(0, size)); },
                ThrowsMessage<Error>(HasSubstr("a.png: not a valid PNG image")));
  }
}

TEST(PngTest, WritesChannelsInItsOwnOrder) {
  const auto saved = [](std::string_view text) {
    return Table("@a.png", FormatDataFile("a.png", Parse(text).buffers.front()));
  };
  EXPECT_EQ(saved("bgra:u8[1,1,4]=1,2,3,4"), "3 2 1 4\n");
  EXPECT_EQ(saved("u16[1,1,3]=1,2,300"), "1 2 300 65535\n");
  EXPECT_EQ(saved("f32[1,4]=-1,0.25,7,nan"), "0 16384 65535 0\n");
  EXPECT_THAT([&] { saved("i8[1,1]"); }, ThrowsMessage<Error>(HasSubstr("not i8")));
  EXPECT_THAT([&] { saved("unorm565:u16[1,1]"); }, ThrowsMessage<Error>(HasSubstr("packed")));
}

TEST(ImageCommandTest, APictureGoesThroughAKernel) {
  const TempFolder folder;
  folder.Write("in.png", FromHex(kPalette));
  folder.Write("k.spv", BytesOf(OpenClModule(R"(
    kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
      int x = get_global_id(0);
      write_imagef(out, (int2)(x, 0), read_imagef(in, sampler, (float2)(0.25f - x * 0.5f, 0)));
    })")));
  const ProgramResult run =
      RunProgram({BuiltProgram("vk-run"), "k.spv", "--global", "2", "--arg", "@in.png", "--arg",
                  "sampler:repeat", "--arg", "bgra:u8[1,2,4]", "--print", "2", "--save",
                  "2=out.png", "--save", "2=out.npy"},
                 {.folder = folder.path()});
  ASSERT_EQ(run.errors, "");
  EXPECT_EQ(run.output, "6 5 4 255\n3 2 1 128\n");
  EXPECT_EQ(Table("@a.png", folder.Read("out.png")), "4 5 6 255\n1 2 3 128\n");
  EXPECT_THAT(Parse("@a.npy", {}, folder.Read("out.npy")).buffers.front().shape,
              ElementsAre(1, 2, 4));
}

TEST(ImageCommandTest, TheListedCommandWorks) {
  const TempFolder folder;
  folder.Write("k.spv", BytesOf(OpenClModule(R"(
    kernel void k(read_only image3d_t a, read_only image2d_array_depth_t b, sampler_t sampler,
                  write_only image1d_buffer_t c) {
      write_imagei(c, 0, (int4)read_imagef(b, sampler, (float4)0));
      printf("%u", read_imageui(a, (int4)0).x);
    })",
                                             {.standard = "CL2.0"})));
  const std::string program = BuiltProgram("vk-run");
  const std::string listing =
      RunProgram({program, "k.spv", "--list"}, {.folder = folder.path()}).output;
  EXPECT_THAT(listing, HasSubstr("argument 1: read_only image2d_array_depth_t"));
  const std::string words = listing.substr(listing.find(" k.spv"));
  const ProgramResult run =
      RunProgram({"sh", "-c", "\"$0\"" + words, program}, {.folder = folder.path()});
  EXPECT_EQ(run.errors, "");
  EXPECT_EQ(run.output, "0");
}

}  // namespace
}  // namespace clprintf2vk::test
