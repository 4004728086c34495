#include "translator/transport/send_packets.h"

#include <algorithm>
#include <bit>

#include "translator/abi/packet.h"

namespace clprintf2vk::transport {
namespace {

using spirv::Id;
using spirv::Word;
using spv::Op;

void SendIfRoom(StreamAccess& stream, CodeValue wanted, CodeValue position, CodeValue shape,
                std::span<const Id> pairs) {
  Code& code = *position.code;
  const CodeValue room = stream.Parameter(code, offsetof(StreamParameters, layer_words));
  // A word takes more room there than in the stream, so later ones need not even try. That keeps
  // the layer's cursor from wrapping.
  code.If((wanted & (position < room)).id, [&] {
    const CodeValue cost = code.Number(PacketCost(2 * pairs.size()));
    const CodeValue start = stream.AddToCounter(offsetof(StreamCounters, layer_cursor), cost);
    code.If((start + cost).Compare(Op::OpULessThanEqual, room).id, [&] {
      std::vector<Id> operands{code.Pair(position.id, shape.id)};
      operands.insert(operands.end(), pairs.begin(), pairs.end());
      code.DebugPrintf(MessageFormat(operands.size(), OperandWidth::kTwoWords), operands);
    });
  });
}

}  // namespace

void SendPacket(StreamAccess& stream, CodeValue position, std::span<const Id> words) {
  Code& code = *position.code;
  const CodeValue always{&code, code.module().Bool(true), CodeValue::kBool};
  const CodeValue shape = code.Number(1 << kLaneMaskShift | words.size());
  SendIfRoom(stream, always, position, shape, Pairs(code, words));
}

uint32_t PackedLanes(uint32_t words, uint32_t most) {
  if (words > kMaxPacketWords) return 1;
  const uint32_t fitting = std::bit_floor((kMaxMessageWords - kControlWords) / Even(words));
  return std::min({fitting, most, kMaxPackedLanes});
}

void SendPackedLanes(spirv::Generator& generator, StreamAccess& stream, CodeValue position,
                     std::span<const Id> words, uint32_t lanes) {
  Code& code = *position.code;
  code.module().Capability(spv::Capability::GroupNonUniformShuffle);
  const CodeValue lane =
      AsWord(code, generator.LoadBuiltIn(code, spv::BuiltIn::SubgroupLocalInvocationId, 1));
  const Id nearby = code.Uint(Op::OpVectorExtractDynamic, {code.ActiveLanes(), (lane >> 5).id});
  const CodeValue first = lane & (32 - lanes);
  const auto active_among_first = [&](CodeValue count) {
    return AsWord(code, code.Uint(Op::OpBitFieldUExtract, {nearby, first.id, count.id}));
  };
  const CodeValue mask = active_among_first(code.Number(lanes));
  const CodeValue is_sender = active_among_first(lane & (lanes - 1)).Equals(0);

  const std::vector<Id> own = Pairs(code, words);
  std::vector<Id> pairs = own;
  for (uint32_t i = 1; i < lanes; ++i) {
    for (const Id pair : own) {
      pairs.push_back(
          code.Value(Op::OpGroupNonUniformShuffleXor, code.Type(64),
                     {code.Constant(Word(spv::Scope::Subgroup)), pair, code.Constant(i)}));
    }
  }
  SendIfRoom(stream, is_sender, position, (mask << kLaneMaskShift) + words.size(), pairs);
}

}  // namespace clprintf2vk::transport
