#include "translator/passes/resolve_images.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "clprintf2vk/fail.h"
#include "translator/ir/image_access.h"
#include "translator/ir/ssa.h"
#include "translator/passes/image_argument.h"

namespace clprintf2vk {
namespace {

using ir::Builder;
using ir::Inst;
using ir::Op;
using ir::Value;

/// The narrowest kind that covers both.
TexelKind Join(TexelKind a, TexelKind b) {
  if (a == b) return a;
  const auto is_integer = [](TexelKind kind) {
    return kind != TexelKind::kAny && kind != TexelKind::kFloat;
  };
  return is_integer(a) && is_integer(b) ? TexelKind::kInteger : TexelKind::kAny;
}

class ImageResolver {
 public:
  ImageResolver(ir::Function& function, Kernel& kernel, bool splits_all)
      : function_(function), kernel_(kernel), splits_all_(splits_all) {
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      if (kernel.parameters[i].kind == Parameter::Kind::kImage) images_.insert(i);
    }
  }

  void Run() {
    ir::Rewrite(function_, [&](Builder& b, Inst* inst) -> Value {
      if (inst->op == Op::kImageChannel) {
        const auto split = split_reads_.find(inst->operands[0]);
        return split == split_reads_.end() ? inst : split->second[inst->immediate];
      }
      if (inst->op == Op::kImageQuery) return Query(b, inst);
      return ir::IsImageAccess(inst->op) ? Access(b, inst) : inst;
    });
    if (!split_reads_.empty()) ir::BuildSsa(function_);
    for (const auto& [parameter, texels] : texels_)
      kernel_.parameters[parameter].image->texels = texels;
  }

 private:
  /// The parameters that a handle may stand for. Optimizers merge calls that differ in their image.
  const std::set<size_t>& Candidates(Value handle) {
    if (images_.empty()) Fail(ErrorCode::kUnsupported, "an image must be a kernel's own parameter");
    const auto [entry, is_new] = candidates_.try_emplace(handle);
    if (!is_new) return entry->second;
    std::unordered_set<Value> seen;
    for (ir::Values work = {handle}; !work.empty();) {
      Value value = ir::Resolve(work.back());
      work.pop_back();
      if (!seen.insert(value).second) continue;
      function_.module.Spend(1);
      if (value->is_constant()) {
        if (images_.contains(value->immediate - 1)) entry->second.insert(value->immediate - 1);
      } else if (value->op == Op::kPhi || value->op == Op::kSelect) {
        work.insert(work.end(), value->operands.begin() + (value->op == Op::kSelect ? 1 : 0),
                    value->operands.end());
      } else {
        return entry->second = images_;
      }
    }
    return entry->second.empty() ? entry->second = images_ : entry->second;
  }

  Value Query(Builder& b, const Inst* query) {
    Value handle = query->operands[0];
    const std::set<size_t>& candidates = Candidates(handle);
    const images::Argument image(b, kernel_, handle, {candidates.begin(), candidates.end()});
    return query->immediate == ir::kQueryFormat ? image.Format() : image.Extent(query->immediate);
  }

  bool HaveTheSameCoordinates(const std::set<size_t>& parameters) const {
    const ImageType& first = *kernel_.parameters[*parameters.begin()].image;
    return std::ranges::all_of(parameters, [&](size_t parameter) {
      const ImageType& type = *kernel_.parameters[parameter].image;
      return type.axes() == first.axes() && type.coordinates() == first.coordinates();
    });
  }

  Value Access(Builder& b, Inst* access) {
    Value handle = access->operands[0];
    const std::set<size_t>& candidates = Candidates(handle);
    const TexelKind texels = ir::ImageAccess::Of(access).texels;
    for (const size_t parameter : candidates) {
      TexelKind& known = texels_.try_emplace(parameter, texels).first->second;
      known = Join(known, texels);
    }
    ir::Values operands(access->operands.begin(), access->operands.end());
    const auto handle_of = [&](size_t parameter) {
      return b.Like(handle, ir::ImageHandle(parameter));
    };
    if (candidates.size() == 1) operands[0] = handle_of(*candidates.begin());
    if (candidates.size() == 1 || (!splits_all_ && HaveTheSameCoordinates(candidates))) {
      for (const size_t parameter : candidates) operands.push_back(handle_of(parameter));
      function_.SetOperands(access, operands);
      return access;
    }
    operands.emplace_back();
    const uint32_t channels = access->op == Op::kImageRead ? 4 : 0;
    for (uint32_t i = 0; i < channels; ++i) b.WriteSlot(i, b.U32(0));
    for (const size_t parameter : candidates) {
      operands[0] = operands.back() = handle_of(parameter);
      b.If(b.Eq(handle, operands[0]), [&] {
        Value copy = b.Emit(*access, operands);
        for (uint32_t i = 0; i < channels; ++i)
          b.WriteSlot(i, b.Emit(Op::kImageChannel, 32, {copy}, i));
      });
    }
    if (channels == 0) return nullptr;
    ir::Values texel;
    for (uint32_t i = 0; i < channels; ++i) texel.push_back(b.ReadSlot(i, 32));
    split_reads_[texel[0]] = texel;
    return texel[0];
  }

  ir::Function& function_;
  Kernel& kernel_;
  bool splits_all_;
  std::set<size_t> images_;
  std::unordered_map<Value, std::set<size_t>> candidates_;
  std::unordered_map<Value, ir::Values> split_reads_;  ///< Their channels, by the first of them.
  std::map<size_t, TexelKind> texels_;
};

}  // namespace

void ResolveImages(ir::Function& function, Kernel& kernel, bool splits_all) {
  if (images::HasImageAccess(function) || function.Contains(Op::kImageQuery))
    ImageResolver(function, kernel, splits_all).Run();
}

}  // namespace clprintf2vk
