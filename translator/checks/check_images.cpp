#include "translator/checks/check_images.h"

#include <map>
#include <tuple>

#include "clprintf2vk/faults.h"
#include "translator/passes/image_position.h"
#include "translator/passes/texel_layout.h"
#include "translator/reader/instructions.h"

namespace clprintf2vk::checks {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;
using Fault = CheckedImageAccess::Fault;

Value PackCoordinates(Builder& b, const images::Position& position, uint32_t count) {
  const unsigned bits = ImageFaultBits(count);
  Value packed = b.U64(0);
  for (uint32_t i = 0; i < count; ++i) {
    Value index = reader::Saturate(b, position.Index(i), true, bits, true);
    packed = b.Or(packed, b.Shl(b.Resize(index, 64), i * bits));
  }
  return packed;
}

void CheckImages(ir::Function& function, Kernel& kernel, Stopping& stopping) {
  if (!images::HasImageAccess(function)) return;
  bool others_wait = false;
  function.ForEachInst([&](const Inst* inst) { others_wait |= IsMeetingPoint(inst); });
  std::vector<CheckedImageAccess>& listed = kernel.checked_image_accesses;
  std::map<std::tuple<Fault, bool, uint32_t, uint32_t>, uint32_t> numbers;

  ir::Rewrite(function, [&](Builder& b, Inst* inst) -> Value {
    // A block access is defined outside the image, and for every format.
    if (!ir::IsImageAccess(inst->op) || ir::ImageAccess::Of(inst).block_bytes != 0) return inst;
    const bool writes = inst->op == Op::kImageWrite;
    const images::Argument image(b, kernel, inst);
    const images::Position position(b, image, inst);
    const auto require = [&](Fault fault, uint32_t parameter, Value holds, Value detail) {
      if (holds->is(1)) return;
      const auto [entry, is_new] =
          numbers.try_emplace({fault, writes, parameter, inst->location}, listed.size());
      if (is_new)
        listed.push_back({fault, writes, parameter, function.module.locations[inst->location]});
      stopping.Require(b, b.Or(holds, b.Not(image.Is(parameter))), kImageFault | entry->second,
                       detail);
    };
    const TexelKind texels = ir::ImageAccess::Of(inst).texels;
    Value is_sampler_defined = position.IsSamplerDefined();
    Value is_addressed = position.IsAddressed();
    Value coordinates = PackCoordinates(b, position, image.type().coordinates());
    for (const size_t index : image.parameters()) {
      const Parameter& parameter = kernel.parameters[index];
      // The host tests the format against the texels that all of the parameter's calls take.
      if (texels != parameter.image->texels) {
        Value suits = images::FormatSuits(b, images::FormatOf(b, parameter), texels);
        require(Fault::kFormat, index, suits, b.U64(0));
      }
      require(Fault::kSampler, index, is_sampler_defined, b.U64(0));
      require(Fault::kOutside, index, is_addressed, coordinates);
    }
    // As with a buffer, a stopped work-item writes only what others may wait for.
    return writes && !others_wait ? EmitIf(b, Stopping::IsRunning(b), inst) : inst;
  });
}

}  // namespace clprintf2vk::checks
