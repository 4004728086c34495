#include "clprintf2vk/exact_text.h"

#include <algorithm>
#include <map>

#include "clprintf2vk/decoder.h"
#include "translator/abi/layer_message.h"
#include "translator/abi/record.h"
#include "translator/transport/keep_entry_point.h"
#include "translator/transport/markers.h"

namespace clprintf2vk {
namespace {

using spirv::Code;
using spirv::Id;
using spv::Op;
using transport::OperandWidth;

// With no counter to give a record a place, its packets are matched by their sender. Each starts
// with the work-item and then the count of words in later packets, plus kFirstPacket in the first.
constexpr size_t kControlWords = 4;
constexpr uint32_t kFirstPacket = 0x80000000;
constexpr size_t kPacketWords = 28;

using Sender = std::array<uint32_t, 3>;

class SelfContainedPackets final : public transport::MarkerReplacer {
 public:
  explicit SelfContainedPackets(spirv::Generator& generator)
      : work_item_{generator.PrivateWord(), generator.PrivateWord(), generator.PrivateWord()},
        words_left_(generator.PrivateWord()) {}

  void SetWorkItem(Code& code, std::array<Id, 3> work_item) override {
    for (size_t i = 0; i < work_item.size(); ++i) code.Store(work_item_[i], work_item[i]);
  }

  void Record(Code& code, const transport::RecordMarker& record) override {
    std::vector<Id> words{code.Constant(RecordHeader(record.site))};
    for (const Id word : record.fixed) words.push_back(word);
    const Id text_words = record.text_words != 0 ? record.text_words : code.Constant(0);
    code.Store(words_left_, code.Plus(text_words, words.size()));
    for (size_t i = 0; i < words.size(); i += kPacketWords) {
      Send(code, std::span(words).subspan(i, std::min(kPacketWords, words.size() - i)), i == 0);
    }
  }

  void Text(Code& code, Id low, Id high) override { Send(code, std::array{low, high}, false); }

 private:
  void Send(Code& code, std::span<const Id> words, bool is_first) {
    const Id left = code.Uint(Op::OpISub, {code.Load(words_left_), code.Constant(words.size())});
    code.Store(words_left_, left);
    std::vector<Id> operands;
    operands.reserve(kControlWords + words.size());
    for (const Id variable : work_item_) operands.push_back(code.Load(variable));
    operands.push_back(code.Plus(left, is_first ? kFirstPacket : 0));
    // Layers from 1.4.309 crash on an operand that is a specialization constant or undefined.
    for (const Id word : words) operands.push_back(code.Uint(Op::OpCopyObject, {word}));
    code.DebugPrintf(MessageFormat(operands.size(), OperandWidth::kOneWord), operands);
  }

  std::array<Id, 3> work_item_;
  Id words_left_;
};

}  // namespace

std::vector<uint32_t> PrepareExactText(std::span<const uint32_t> translated, const Kernel& kernel) {
  spirv::Editor module(KeepEntryPoint(translated, kernel));
  spirv::Generator generator(module);
  SelfContainedPackets replacer(generator);
  ReplaceMarkers(generator, replacer);
  return module.Assemble();
}

struct MessageDecoder::State {
  explicit State(const Reflection& reflection) : sites(reflection.sites), decoder(sites, true) {}

  struct Partial {
    std::vector<uint32_t> record;
    uint32_t words_left = 0;
  };

  std::vector<PrintSite> sites;
  RecordDecoder decoder;
  std::map<Sender, Partial> partials;
};

MessageDecoder::MessageDecoder(const Reflection& reflection)
    : state_(std::make_unique<State>(reflection)) {}
MessageDecoder::MessageDecoder(MessageDecoder&&) noexcept = default;
MessageDecoder& MessageDecoder::operator=(MessageDecoder&&) noexcept = default;
MessageDecoder::~MessageDecoder() = default;

bool MessageDecoder::Decode(std::string_view layer_message, const MessageCallback& callback) {
  std::array<uint32_t, transport::kMaxMessageWords> storage;
  const auto message = ParseMessage(layer_message, OperandWidth::kOneWord, storage);
  if (!message || message->size() <= kControlWords) return false;
  const Sender sender{storage[0], storage[1], storage[2]};
  const uint32_t words_left = storage[3] & ~kFirstPacket;
  std::span<const uint32_t> words = message->subspan(kControlWords);

  // A record whose other packets the layer dropped is never completed with a later one's.
  auto earlier = state_->partials.extract(sender);
  State::Partial partial;
  if ((storage[3] & kFirstPacket) != 0) {
    partial.record = {words[0], sender[0], sender[1], sender[2]};
    words = words.subspan(1);
  } else if (earlier && earlier.mapped().words_left == words_left + words.size()) {
    partial = std::move(earlier.mapped());
  } else {
    return true;
  }
  partial.record.insert(partial.record.end(), words.begin(), words.end());
  partial.words_left = words_left;
  if (words_left == 0) {
    state_->decoder.ForEachMessage(partial.record, {}, callback);
  } else {
    state_->partials.emplace(sender, std::move(partial));
  }
  return true;
}

}  // namespace clprintf2vk
