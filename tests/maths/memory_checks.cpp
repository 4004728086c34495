// The instructions that take pointers: vector and half loads and stores, prefetch and printf.

#include <cstdio>

#include "clprintf2vk/fail.h"
#include "tests/maths/checks.h"
#include "tests/maths/elementwise.h"

namespace clprintf2vk::maths {
namespace {

constexpr Type kVectorTypes[] = {{'i', 8, 3},  {'i', 8, 16}, {'i', 16, 2}, {'f', 16, 8},
                                 {'f', 32, 3}, {'i', 32, 4}, {'i', 64, 2}, {'f', 64, 3}};

// Where a load or store finds its elements.
struct Layout {
  int components;
  bool aligned = false;  ///< The vloada and vstorea forms.

  int Stride() const { return aligned && components == 3 ? 4 : components; }
  /// The other forms promise only the element's alignment, so the pointer starts at an odd one.
  int Start() const { return aligned ? 0 : 1; }
  std::string Pointer(const Type& element, std::string_view buffer) const {
    return fmt::format("%p = OpInBoundsPtrAccessChain {}_global {} %n{}\n", element.Scalar().Id(),
                       buffer, Start());
  }
};

Column Counting(size_t size, int width) {
  Column column(size);
  for (size_t i = 0; i < size; ++i) column[i] = (i + 1) * 0x0101'0101'0101'0103 & Mask(width);
  return column;
}

// Each work-item has twice the room it needs, and works at offset 2 * id.
constexpr std::string_view kOffset = "%offset = OpIMul %i64 %id %n2\n";

// The elements that the work-items load, and the elements of `memory` that they should come from.
std::pair<Column, Column> Load(const std::string& name, const Type& element, const Type& result,
                               const Layout& layout, const Column& memory) {
  const size_t room = 2 * layout.Stride();
  const std::string body = fmt::format(
      "{}{}{} %offset %p {}", kOffset, layout.Pointer(element, "%in0"), Apply(name, result, 0),
      name.ends_with('n') ? std::to_string(result.components) : "");
  const Type row_type{element.kind, element.width, static_cast<int>(room)};
  Column loaded = Evaluate({{row_type}, {result}, body}, {memory})[0];
  Column sources;
  for (size_t i = 0; i < loaded.size(); ++i) {
    sources.push_back(
        memory[i / layout.components * room + layout.Start() + i % layout.components]);
  }
  return {loaded, sources};
}

// The elements that the work-items store. Fails if they write anywhere else.
Column Store(const std::string& name, const Type& data, const Type& element, const Layout& layout,
             const Column& values, std::string_view mode = "") {
  const int room = 2 * layout.Stride();
  const std::string body = fmt::format("{}{}%done = OpExtInst %void %cl {} %x0 %offset %p {}",
                                       kOffset, layout.Pointer(element, "%out0"), name, mode);
  const Column memory =
      Evaluate({{data}, {{element.kind, element.width, room}}, body}, {values})[0];
  Column stored;
  for (size_t i = 0; i < memory.size(); ++i) {
    const int component = static_cast<int>(i % room) - layout.Start();
    if (component >= 0 && component < layout.components) {
      stored.push_back(memory[i]);
    } else if (memory[i] != Mask(element.width)) {
      Fail(ErrorCode::kSystem, "{} of {} wrote element {}", name, data.Id(), i);
    }
  }
  return stored;
}

void CheckVectorLoad() {
  for (const Type& type : kVectorTypes) {
    const auto [loaded, sources] =
        Load("vloadn", type, type, {type.components}, Counting(960, type.width));
    if (loaded != sources)
      Fail(ErrorCode::kSystem, "vloadn of {} read the wrong elements", type.Id());
  }
}

void CheckVectorStore() {
  for (const Type& type : kVectorTypes) {
    const Column values = Counting(960, type.width);
    if (Store("vstoren", type, type, {type.components}, values) != values) {
      Fail(ErrorCode::kSystem, "vstoren of {} wrote the wrong values", type.Id());
    }
  }
}

std::vector<Layout> HalfLayouts(const std::string& name) {
  if (name.find("halfn") == std::string::npos) return {{1}};
  const bool aligned = name.find("a_half") != std::string::npos;
  return {{3, aligned}, {2, aligned}, {4, aligned}, {8, aligned}, {16, aligned}};
}

void CheckHalfLoad(const std::string& name) {
  // Multiplying by an odd number permutes the halves, so the scalar form meets every one.
  Column memory(3 << 17);
  for (size_t i = 0; i < memory.size(); ++i) memory[i] = i / 2 * 40503 & Mask(16);
  for (size_t i = 0; i < memory.size(); i += 2) memory[i] ^= 0x5555;
  for (const Layout& layout : HalfLayouts(name)) {
    const auto [loaded, sources] =
        Load(name, {'f', 16}, {'f', 32, layout.components}, layout, memory);
    for (size_t i = 0; i < loaded.size(); ++i) {
      if (!kFloat.Same(loaded[i], kFloat.Encode(kHalf.Decode(sources[i])))) {
        Fail(ErrorCode::kSystem, "{} of {} halves gave {:#x} for {:#x}", name, layout.components,
             loaded[i], sources[i]);
      }
    }
  }
}

void CheckHalfStore(const std::string& name, const FloatFormat& format, const Layout& layout,
                    const RoundingMode& mode) {
  const Column values = ConversionSamples(format, kHalf);
  const Column stored =
      Store(name, {'f', format.width, layout.components}, {'f', 16}, layout, values, mode.name);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!kHalf.Same(stored[i], kHalf.Encode(format.Decode(values[i]), mode.rounding))) {
      Fail(ErrorCode::kSystem, "{} {} of the {} {:#x} gave {:#x}", name, mode.name, format.name,
           values[i], stored[i]);
    }
  }
}

// The first layout meets every format and mode, and each other layout one of them.
void CheckHalfStores(const std::string& name) {
  std::vector<RoundingMode> modes{{Rounding::kNearestEven, ""}};
  if (name.ends_with("_r")) modes.assign(std::begin(kRoundingModes), std::end(kRoundingModes));
  const std::vector<Layout> layouts = HalfLayouts(name);
  for (const RoundingMode& mode : modes) {
    CheckHalfStore(name, kFloat, layouts[0], mode);
    CheckHalfStore(name, kDouble, layouts[0], mode);
  }
  for (size_t i = 1; i < layouts.size(); ++i) {
    CheckHalfStore(name, kFloat, layouts[i], modes[i % modes.size()]);
  }
}

void CheckPrefetch() {
  const Type type{'i', 32};
  const Column values = Counting(64, 32);
  const std::string body =
      "%done = OpExtInst %void %cl prefetch %in0 %n16\n%r0 = OpCopyObject %i32 %x0";
  if (Evaluate({{type}, {type}, body}, {values})[0] != values)
    Fail(ErrorCode::kSystem, "prefetch changed the data");
}

void CheckPrintf() {
  static constexpr char kFormat[] = "%5d %.3e\n";
  Elementwise kernel{{{'i', 32}, {'f', 64}}, {{'i', 32}}, R"(
    %format = OpBitcast %text_pointer %array
    %r0 = OpExtInst %i32 %cl printf %format %x0 %x1)"};
  std::string characters;
  for (size_t i = 0; i < sizeof kFormat; ++i) {
    kernel.constants += fmt::format("%c{} = OpConstant %i8 {}\n", i, int{kFormat[i]});
    characters += fmt::format(" %c{}", i);
  }
  kernel.constants += fmt::format(R"(
    %text = OpTypeArray %i8 %n{}
    %characters = OpConstantComposite %text{}
    %array_pointer = OpTypePointer UniformConstant %text
    %text_pointer = OpTypePointer UniformConstant %i8
    %array = OpVariable %array_pointer UniformConstant %characters)",
                                  sizeof kFormat, characters);

  std::vector<Column> in(2);
  std::string expected;
  for (int i = -32; i < 32; ++i) {
    in[0].push_back(i & Mask(32));
    in[1].push_back(kDouble.Encode(i / 7.0));
    char line[64];
    expected.append(line, std::snprintf(line, sizeof line, kFormat, i, i / 7.0));
  }
  std::string text;
  if (Evaluate(kernel, in, &text)[0] != Column(64, 0))
    Fail(ErrorCode::kSystem, "printf did not return 0");
  if (text != expected) Fail(ErrorCode::kSystem, "printf wrote:\n{}", text);
}

}  // namespace

void AddMemoryChecks(Checks& checks) {
  checks["vloadn"] = CheckVectorLoad;
  checks["vstoren"] = CheckVectorStore;
  for (const char* name : {"vload_half", "vload_halfn", "vloada_halfn"}) {
    checks[name] = [name] { CheckHalfLoad(name); };
  }
  for (const char* name : {"vstore_half", "vstore_half_r", "vstore_halfn", "vstore_halfn_r",
                           "vstorea_halfn", "vstorea_halfn_r"}) {
    checks[name] = [name] { CheckHalfStores(name); };
  }
  checks["prefetch"] = CheckPrefetch;
  checks["printf"] = CheckPrintf;
}

}  // namespace clprintf2vk::maths
