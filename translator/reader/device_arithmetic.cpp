#include "translator/reader/device_arithmetic.h"

#include "translator/abi/device_doubles.h"
#include "translator/ir/launch.h"

namespace clprintf2vk::reader {
namespace {

using Kind = LaunchConstant::Kind;

ir::Value ReadDeviceConstant(ir::Builder& b, Kind kind) {
  b.module().spec_defaults[ir::LaunchConstantId(b.module(), kind)] = 0;
  return ir::ReadLaunchConstant(b, kind);
}

ir::Value HasDoubleFlag(ir::Builder& b, uint32_t flag) {
  const Target& target = b.module().target;
  const bool has_flag = (DoubleFlagsOf(target) & flag) != 0;
  if (has_flag || !target.is_portable) return b.Bool(has_flag);
  return b.Ne(b.And(ReadDeviceConstant(b, Kind::kDeviceDoubles), flag), 0);
}

}  // namespace

ir::Value DeviceFusesFma(ir::Builder& builder) {
  const Target& target = builder.module().target;
  const bool fuses = !target.Has(Quirk::kUnfusedFma);
  if (fuses || !target.is_portable) return builder.Bool(fuses);
  return builder.Ne(ReadDeviceConstant(builder, Kind::kDeviceFusesFma), 0);
}

ir::Value DeviceDividesExactly(ir::Builder& builder) {
  return HasDoubleFlag(builder, LaunchConstant::kDividesExactly);
}

ir::Value DeviceKeepsSubnormals(ir::Builder& builder) {
  return HasDoubleFlag(builder, LaunchConstant::kKeepsSubnormals);
}

}  // namespace clprintf2vk::reader
