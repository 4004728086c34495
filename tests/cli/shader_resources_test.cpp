#include <fmt/core.h>

#include "tests/cli/command_fixture.h"

// Every expected value follows from the arguments by the arithmetic beside it.

namespace clprintf2vk {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ShaderResourcesTest : public CommandFixture {
 protected:
  void WriteGlsl(const std::string& body) const {
    sandbox.Write("s.glsl", "#version 460\n#extension GL_EXT_debug_printf : enable\n" + body);
  }

  /// What a validated run prints, which must not depend on where the device keeps its memory.
  std::string Run(const std::string& arguments, const std::string& file = "s.glsl") const {
    const std::string command = "set -f +B; vk-run " + file + " --validate ";
    std::string text = Output(command + arguments);
    EXPECT_EQ(
        Output(command + "--transport direct --without VK_EXT_external_memory_host " + arguments),
        text);
    return text;
  }

  std::string Refusal(int status, const std::string& arguments) const {
    return Errors(status, "set -f +B; vk-run s.glsl " + arguments);
  }
};

TEST_F(ShaderResourcesTest, AUniformBlockIsLaidOutFromItsScalars) {
  WriteGlsl(R"(
    struct Light { vec3 place; int on; };
    layout(binding = 0) uniform Scene {
      float a; vec3 b; uint c[2]; mat2 m; layout(row_major) mat2 r; Light lights[2];
    };
    void main() {
      debugPrintfEXT("%g %g %u %g %g %g %d", a, b.z, c[1], m[1][0], r[1][0], lights[1].place.x,
                     lights[1].on);
    })");
  EXPECT_EQ(Run("--arg {1,{2,3,4},{5,6},{7,8,9,10},{11,12,13,14},{15,16,17,18},{19,20,21,-22}}"),
            "1 4 6 9 13 19 -22\n");
  EXPECT_EQ(Output("vk-run s.glsl --arg 'u8[160]'"), "0 0 0 0 0 0 0\n");
  EXPECT_THAT(Refusal(2, "--arg {1,2}"), HasSubstr("22 scalars"));
  EXPECT_THAT(Output("clprintf2vk s.glsl -q -o s.spv; vk-run s.spv --list"),
              AllOf(HasSubstr("float3 b (offset 16)"), HasSubstr("Light[2] lights (offset 128)")));
}

TEST_F(ShaderResourcesTest, AUniformArrayOfOpenLengthSaysWhyItTakesBytes) {
  WriteGlsl(R"(
    layout(constant_id = 0) const int n = 2;
    layout(binding = 0) uniform Table { int a[n]; };
    void main() { debugPrintfEXT("%d", a[n - 1]); })");
  EXPECT_THAT(Refusal(2, "--arg {1,2}"), HasSubstr("a specialization constant sizes"));
  EXPECT_EQ(Run("--spec n=3 --arg i32[]=1,0,0,0,2,0,0,0,3,0,0,0"), "3\n");
}

TEST_F(ShaderResourcesTest, AnHlslConstantBufferFollowsItsOwnPacking) {
  sandbox.Write("s.hlsl", R"(
    cbuffer Constants { float a; float3 b; float2x3 m; int c[2]; };
    [numthreads(1, 1, 1)] void Main() { printf("%g %g %g %d", a, b.x, m[1][0], c[1]); })");
  EXPECT_EQ(Run("--arg {1,{2,3,4},{5,6,7,8,9,10},{11,12}}", "s.hlsl"), "1 2 8 12\n");
}

TEST_F(ShaderResourcesTest, AnHlslConstantBufferHoldsMatricesOfIntegers) {
  // Whole rows follow the matrices, since only newer glslangs pack a scalar into a last column's.
  sandbox.Write("s.hlsl", R"(
    struct Part { uint2x2 corners[2]; int4 tag; };
    cbuffer Constants { int3x2 m; uint4 picks; row_major int2x3 r; Part part; };
    [numthreads(1, 1, 1)] void Main() {
      uint i = picks.x;
      int3x2 sum = m;
      Part copy = part;
      sum[i][1] += 100;
      printf("%d %d %d %d %d", m[0][1], m[i][0], m[2][i], r[1].x, r[i][2]);
      printf("%d %u %u %d", sum[1][1], part.corners[i][0][1], copy.corners[0][1][0], copy.tag.x);
    })");
  EXPECT_EQ(
      Run("--arg {1,2,3,4,5,-6,1,0,0,0,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,0,0,0}", "s.hlsl"),
      "2 3 -6 10 12\n104 18 15 21\n");
  // Word k holds k. By default each column starts a row of four words.
  std::string words = "0";
  for (int k = 1; k < 40; ++k) words += fmt::format(",{}", k == 8 ? 1 : k);
  EXPECT_EQ(Run("--arg i32[]=" + words, "s.hlsl"), "4 1 6 16 18\n105 32 21 36\n");
  EXPECT_THAT(Output("vk-run s.hlsl --list"), HasSubstr("int3x2 m (offset 0)"));
}

TEST_F(ShaderResourcesTest, AnHlslBufferTakesMatricesOfIntegers) {
  const auto write = [&](const std::string& more) {
    sandbox.Write("s.hlsl", R"(
      struct Item { int2x2 m; };
      RWStructuredBuffer<Item> items;
      [numthreads(1, 1, 1)] void Main(uint3 id : SV_DispatchThreadID) {
        items[0].m = int2x2(1, 2, 3, 4);
        items[1] = items[0];
        items[1].m[0] = int2(5, 6);
        items[1].m[1][0] = 7;)" +
                                more + "}");
  };
  write("");
  EXPECT_EQ(Run("--arg i32[8] --print 0", "s.hlsl"), "1\n3\n2\n4\n5\n7\n6\n4\n");
  write("items[0].m[id.x][0] = 1;");
  EXPECT_THAT(Errors(1, "vk-run s.hlsl --arg 'i32[8]'"), HasSubstr("at a run-time index"));
  write("items[0].m = transpose(items[1].m);");
  EXPECT_THAT(Errors(1, "vk-run s.hlsl --arg 'i32[8]'"), HasSubstr("cannot multiply or transpose"));
}

TEST_F(ShaderResourcesTest, WhatGlslangGetsWrongOfHlslMatricesIsRefusedAtItsLine) {
  const auto write = [&](const std::string& statement) {
    sandbox.Write("s.hlsl", R"(int2x2 Unused(int2x2 m) { return m + m; }
      [numthreads(1, 1, 1)] void Main(uint3 id : SV_DispatchThreadID) {
        int2x2 m = int2x2(id.x, 2, 3, 4); float2x2 f = float2x2(id.x, 2, 3, 4);
        )" + statement + R"(; printf("%d %g", m[1][1], f[1][1]); })");
  };
  for (const char* statement :
       {"m = m + m", "m -= 1", "m++", "m = -m", "m = m & m", "m = abs(m)", "m = f", "f = m"}) {
    write(statement);
    EXPECT_THAT(Errors(1, "vk-run s.hlsl"), HasSubstr("line 4 computes with a whole matrix"))
        << statement;
  }
  write("bool2x2 less = f < f");
  EXPECT_THAT(Errors(1, "vk-run s.hlsl"), HasSubstr("line 4 compares"));
  for (const char* statement : {"f = f * f", "f *= f", "f = mul(f * f, f)", "f = mul(f, f) * f"}) {
    write(statement);
    EXPECT_THAT(Errors(1, "vk-run s.hlsl"), HasSubstr("line 4 has '*'")) << statement;
  }
  write("m[1] += m[0]; f = -f * 2 + mul(mul(f, f), f)");
  EXPECT_EQ(Run("", "s.hlsl"), "6 104\n");
}

TEST_F(ShaderResourcesTest, StorageImagesOfEveryShapeAreReadAndWritten) {
  WriteGlsl(R"(
    layout(binding = 0, r32f) uniform image1D line;
    layout(binding = 1, rg16f) uniform image1DArray lines;
    layout(binding = 2, rgba8) uniform image2D plane;
    layout(binding = 3, r16i) uniform iimage2DArray planes;
    layout(binding = 4, r32ui) uniform uimage3D volume;
    layout(binding = 5, r32i) uniform iimageBuffer texels;
    void main() {
      imageStore(line, 0, imageLoad(line, 2) * 2);
      imageStore(lines, ivec2(0, 1), imageLoad(lines, ivec2(1, 0)).grba);
      imageStore(plane, ivec2(0, 1), 1 - imageLoad(plane, ivec2(0, 0)));
      imageStore(planes, ivec3(1, 0, 1), -imageLoad(planes, ivec3(0, 1, 0)));
      imageAtomicAdd(volume, ivec3(0, 1, 1), 100);
      imageStore(texels, 1, ivec4(imageSize(texels)));
    })");
  EXPECT_EQ(Run("--arg f32[]=1,2,3 --arg f16[2,2,2]=1,2,3,4,5,6,7,8 --arg u8[2,1,4]=0,55,255,25 "
                "--arg i16[2,2,2]=1,2,3,4,5,6,7,8 --arg u32[2,2,3]=1 --arg i32[]=7,8,9 "
                "--print 0 --print 1 --print 2 --print 3 --print 4 --print 5 | xargs"),
            "6 2 3 1 2 3 4 4 3 7 8 0 55 255 25 255 200 0 230 1 2 3 4 5 -3 7 8 "
            "1 1 1 1 1 1 1 1 1 101 1 1 7 3 9\n");
}

TEST_F(ShaderResourcesTest, EachDeclaredFormatStoresItsOwnNumbers) {
  struct Family {
    const char *suffix, *prefix, *element, *value, *stored;
  };
  // A fifth of 255 is 51, and of 65535 is 13107.
  const Family families[] = {{"8", "", "u8", "0.2", "51"},
                             {"16", "", "u16", "0.2", "13107"},
                             {"8_snorm", "", "i8", "-1", "-127"},
                             {"16_snorm", "", "i16", "-1", "-32767"},
                             {"16f", "", "f16", "2.5", "2.5"},
                             {"32f", "", "f32", "70000.5", "70000.5"},
                             {"8i", "i", "i8", "-100", "-100"},
                             {"16i", "i", "i16", "-300", "-300"},
                             {"32i", "i", "i32", "-70000", "-70000"},
                             {"8ui", "u", "u8", "200", "200"},
                             {"16ui", "u", "u16", "40000", "40000"},
                             {"32ui", "u", "u32", "70000", "70000"}};
  for (const Family& family : families) {
    WriteGlsl(fmt::format(R"(
      layout(binding = 0, r{0}) uniform {1}image1D a;
      layout(binding = 1, rg{0}) uniform {1}image1D b;
      layout(binding = 2, rgba{0}) uniform {1}image1D c;
      void main() {{
        imageStore(a, 0, {1}vec4({2}, 0, 0, 0));
        imageStore(b, 0, {1}vec4(0, {2}, 0, 0));
        imageStore(c, 0, {1}vec4(0, 0, {2}, 0));
      }})",
                          family.suffix, family.prefix, family.value));
    EXPECT_EQ(Output(fmt::format("vk-run s.glsl --validate --arg '{0}[1]' --arg '{0}[1,2]' "
                                 "--arg '{0}[1,4]' --print a --print b --print c | xargs",
                                 family.element)),
              fmt::format("{0} 0 {0} 0 0 {0} 0\n", family.stored))
        << family.suffix;
  }
}

TEST_F(ShaderResourcesTest, TexturesOfEveryShapeAreSampled) {
  WriteGlsl(R"(
    #extension GL_EXT_samplerless_texture_functions : require
    layout(binding = 0) uniform sampler1D line;
    layout(binding = 1) uniform usampler2DArray planes;
    layout(binding = 2) uniform sampler3D volume;
    layout(binding = 3) uniform isamplerBuffer texels;
    layout(binding = 4) uniform texture2D plane;
    void main() {
      debugPrintfEXT("%g %u %g %d %.3f", texture(line, 0.6).r, texture(planes, vec3(9, 0.1, 1)).r,
                     texture(volume, vec3(0.5)).r, texelFetch(texels, 1).g,
                     texelFetch(plane, ivec2(0), 0).r);
    })");
  // The volume's centre is the mean of its texels, and 188 is 0.503 in sRGB.
  EXPECT_EQ(Run("--arg f32[]=1,2,3,4 --arg u8[2,2,2]=1,2,3,4,5,6,7,8 "
                "--arg linear:f16[2,2,2]=1,2,3,4,5,6,7,8 --arg i32[2,2]=1,2,3,-4 "
                "--arg sbgra:u8[1,1,4]=0,0,188,255 | sed 's/0[.]50[1-5]/sRGB/'"),
            "3 6 4.5 -4 sRGB\n");
}

TEST_F(ShaderResourcesTest, EachSamplerModeHasItsEffect) {
  WriteGlsl(R"(
    layout(binding = 0) uniform texture2D picture;
    layout(binding = 1) uniform sampler edge;
    layout(binding = 2) uniform sampler border;
    layout(binding = 3) uniform sampler repeat;
    layout(binding = 4) uniform sampler mirror;
    layout(binding = 5) uniform sampler blend;
    layout(binding = 6) uniform sampler texels;
    float At(sampler s, float x) { return textureLod(sampler2D(picture, s), vec2(x, 0.5), 0).r; }
    void main() {
      debugPrintfEXT("%g %g %g %g %g %g", At(edge, 1.375), At(border, 1.375), At(repeat, 1.375),
                     At(mirror, 1.375), At(blend, 0.3125), At(texels, 2.5));
    })");
  // 1.375 is in texel 5 of 4, and 0.3125 is three quarters of the way from texel 0 to texel 1.
  EXPECT_EQ(Run("--arg f16[1,4]=10,20,30,40 --arg sampler --arg sampler:clamp "
                "--arg sampler:repeat --arg sampler:mirrored_repeat --arg sampler:linear "
                "--arg sampler:unnormalized"),
            "40 0 20 30 17.5 30\n");
}

TEST_F(ShaderResourcesTest, AnUndeclaredFormatIsTheArguments) {
  WriteGlsl(R"(
    #extension GL_EXT_shader_image_load_formatted : require
    layout(binding = 0) uniform image2D from;
    layout(binding = 1) uniform image2D to;
    layout(binding = 2, r32f) uniform image2D declared;
    vec4 First(image2D picture) { return imageLoad(picture, ivec2(0)); }
    void main() { imageStore(to, ivec2(0), First(from) + imageLoad(to, ivec2(0))); })");
  for (const std::string without : {"", " --without shaderStorageImageReadWithoutFormat"}) {
    EXPECT_EQ(Run("--arg f32[1,1]=0.2 --arg u8[1,1,4]=1,2,3,0 --arg f32[1,1] --print 1" + without +
                  " | xargs"),
              "52 2 3 255\n");
  }
}

TEST_F(ShaderResourcesTest, HlslTexturesRun) {
  sandbox.Write("s.hlsl", R"(
    Texture2D<float4> source : register(t0);
    SamplerState state : register(s0);
    RWTexture2D<float4> result : register(u0);
    Buffer<uint> places : register(t1);
    cbuffer Constants : register(b0) { float gain; };
    float4 Look(Texture2D<float4> picture, SamplerState how) {
      return picture.SampleLevel(how, float2(0.5, 0.5), 0);
    }
    [numthreads(1, 1, 1)] void Blend() {
      const uint2 place = uint2(places[0], 0);
      result[place] = result[place] + gain * Look(source, state);
      printf("%g", gain);
    })");
  EXPECT_EQ(Run("--arg f16[1,2]=1,2 --arg sampler:linear --arg f32[1,2]=10,20 --arg u32[]=1 "
                "--arg 4 --print result",
                "s.hlsl"),
            "4\n10 26\n");
}

TEST_F(ShaderResourcesTest, AnHlslFunctionTakesABuffer) {
  sandbox.Write("s.hlsl", R"(
    StructuredBuffer<uint> a, b, unused;
    uint Second(StructuredBuffer<uint> values) { return values[1]; }
    [numthreads(1, 1, 1)] void main() { printf("%u %u", Second(b), Second(a)); })");
  EXPECT_EQ(Run("--arg u32[]=1,2 --arg u32[]=3,4 --arg u32[1]", "s.hlsl"), "4 2\n");
}

TEST_F(ShaderResourcesTest, HlslAtomicsWorkOnATexture) {
  sandbox.Write("s.hlsl", R"(
    RWTexture2D<uint> counts;
    RWTexture2D<float4> colours;
    [numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
      InterlockedAdd(counts[uint2(id.x % 2, 0)], id.x);
      if (id.x == 0) colours[id.xy] = float4(0, 0.2, 0.4, 1);
    })");
  EXPECT_EQ(Run("--global 8 --arg u32[1,2] --arg u8[1,1,4] --print 0 --print 1 | xargs", "s.hlsl"),
            "12 16 0 51 102 255\n");
}

TEST_F(ShaderResourcesTest, WhatVulkanLeavesUndefinedIsAnError) {
  WriteGlsl(R"(
    layout(binding = 0, rgba8) uniform image2D picture;
    layout(binding = 1) uniform usampler3D volume;
    void main() { imageStore(picture, ivec2(0), vec4(texture(volume, vec3(0)))); })");
  EXPECT_THAT(Refusal(2, "--arg f32[1,1,4] --arg u8[1,1,1]"), HasSubstr("rgba unorm8"));
  const std::string picture = "--arg u8[1,1,4] --arg ";
  EXPECT_THAT(Refusal(2, picture + "f32[1,1,1]"), HasSubstr("not f32"));
  EXPECT_THAT(Refusal(1, picture + "linear:u8[1,1,1]"), HasSubstr("no linear filter"));
  EXPECT_THAT(Refusal(1, picture + "unnormalized:u8[1,1,1]"), HasSubstr("needs normalized"));
  EXPECT_THAT(Refusal(1, picture + "argb:u8[1,1,1,4]"), HasSubstr("'argb unsigned8'"));
  EXPECT_THAT(Refusal(1, picture + "u8[1,1,1000000]"), HasSubstr("width is 1000000"));
}

TEST_F(ShaderResourcesTest, AResourceThatCannotBeSuppliedIsTranslatedAndNamed) {
  WriteGlsl(R"(
    layout(binding = 0) uniform samplerCube sky;
    void main() { debugPrintfEXT("%f", texture(sky, vec3(1)).r); })");
  EXPECT_THAT(Output("clprintf2vk s.glsl -o s.spv --reflect -"), HasSubstr("other_resource"));
  EXPECT_THAT(Output("vk-run s.spv --list"), HasSubstr("cannot run"));
  EXPECT_THAT(Refusal(1, ""), HasSubstr("'sky' (samplerCube)"));
}

}  // namespace
}  // namespace clprintf2vk
