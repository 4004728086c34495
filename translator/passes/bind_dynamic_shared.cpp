#include "translator/passes/bind_dynamic_shared.h"

#include "clprintf2vk/cuda.h"
#include "translator/ir/launch.h"

namespace clprintf2vk {

void BindDynamicShared(ir::Function& function, Kernel& kernel) {
  ir::Values arrays = function.UsedLeaves(ir::Op::kAddress);
  std::erase_if(arrays, [](ir::Value address) { return !address->variable->is_extern_shared; });
  if (arrays.empty()) return;

  const auto index = static_cast<uint32_t>(kernel.parameters.size());
  const Parameter parameter{.kind = Parameter::Kind::kLocal,
                            .name = arrays.front()->variable->name,
                            .type = std::string(kDynamicSharedType),
                            .spec_id = ir::ParameterSpecId(function.module, index)};
  kernel.parameters.push_back(parameter);
  ir::Variable* memory = function.module.NewVariable({.name = parameter.name,
                                                      .space = ir::Space::kLocal,
                                                      .align = ir::Variable::kDynamicAlign,
                                                      .dynamic_sizes = {{parameter.spec_id}},
                                                      .parameter = index});
  // Other kernels are made from the same callees, whose own leaves stay as they are.
  for (ir::Value address : arrays) address->replacement = ir::Builder(function).Address(memory);
  ir::ResolveOperands(function);
}

}  // namespace clprintf2vk
