#include "translator/shader/shader_faults.h"

#include <utility>

#include "clprintf2vk/faults.h"
#include "translator/spirv/marker.h"

namespace clprintf2vk {

using spirv::Code;
using spirv::CodeValue;
using spirv::Id;

ShaderFaults::ShaderFaults(spirv::Generator& generator, Kernel& kernel) : kernel_(kernel) {
  const Id may_report = generator.PrivateWord(1);
  report_ = generator.Function(1 + kLongFaultWords, [&](Code& code, std::span<const Id> given) {
    const CodeValue has_failed{&code, given[0]};
    code.If((has_failed & CodeValue{&code, code.Load(may_report)}).IsNonZero().id, [&] {
      code.Store(may_report, code.Constant(0));
      spirv::AppendRecordMarker(code.module(), code.words(),
                                {.site = kFaultSite, .fixed = given.subspan(1)});
    });
  });
}

uint32_t ShaderFaults::AddPlace(CheckedPlace place) {
  kernel_.checked_places.push_back(std::move(place));
  return kernel_.checked_places.size() - 1;
}

void ShaderFaults::ReportIf(Code& code, CodeValue has_failed, const Fault& fault) const {
  code.Call(report_, {has_failed.Resize(32).id, (fault.place | kPlaceFault).id, fault.detail[0].id,
                      fault.detail[1].id, fault.second_place.id, fault.second_item[0].id,
                      fault.second_item[1].id});
}

}  // namespace clprintf2vk
