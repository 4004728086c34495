// The CUDA language and runtime API, as vk-run provides them. Every .cu and .hip file starts with
// it.
#pragma once
#pragma clang system_header

// Helper headers test these to learn that the runtime is declared.
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__

#include "detail/qualifiers.h"
#ifdef __CU_DEVICE
// The standard headers bring into std:: the device functions that are declared before them.
#include "detail/c_library.h"
#endif

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <new>
#include <type_traits>
#include <utility>

#include "cuda_runtime_api.h"
#include "detail/runtime_overloads.h"

#ifdef __CU_DEVICE
#include "detail/atomics.h"
#include "detail/intrinsics.h"
#include "detail/maths.h"
#include "detail/threads.h"
#include "detail/warps.h"

// Holds an early turn before main, which vk-run gives to the registration of the file's kernels.
static void __cu_first_constructor() asm("__cu_first_constructor");
__attribute__((constructor(101))) static void __cu_first_constructor() { asm volatile(""); }
#endif
