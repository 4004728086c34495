#include "translator/quirks/loop_limit.h"

#include "clprintf2vk/stream.h"

namespace clprintf2vk {

using spirv::Id;
using spv::Op;

Id WatchLoopLimit(spirv::Generator&) { return 0; }

Id ProbeLoopLimit(spirv::Generator& generator, spirv::Code& code, std::array<Id, 2> opaque_twos) {
  const Id count = generator.PrivateWord();
  const auto is_below = [&](Id limit) {
    return code.Bool(Op::OpULessThan, {code.Load(count), limit});
  };
  code.While([&] { return is_below(opaque_twos[0]); },
             [&] { code.Store(count, code.Plus(code.Load(count), 1)); });
  return is_below(opaque_twos[1]);
}

std::string_view LoopLimitNotes() {
  return "\n  note: this version of lavapipe silently ends every loop once a work-item has run "
         "65,535 iterations, so results and output from after that point are withheld"
         "\n  note: a loop that cannot end does this, but so does a correct kernel with long loops"
         "\n  note: run on a GPU or a newer Mesa (26.2 has no limit), or give each work-item less "
         "to do";
}

}  // namespace clprintf2vk
