#pragma once

#include "runner/opencl/api.h"

namespace clprintf2vk::opencl {

/// Fills in the functions of the optional features and extensions that the device lacks. Each gives
/// the status that the specification has for that, where a null entry would crash the host.
void AddAbsentFunctions(cl_icd_dispatch& table);

}  // namespace clprintf2vk::opencl
