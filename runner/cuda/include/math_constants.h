#pragma once

#include <math.h>

#define CUDART_INF HUGE_VAL
#define CUDART_INF_F HUGE_VALF
#define CUDART_NAN __builtin_nan("")
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_PI M_PI
#define CUDART_PI_F static_cast<float>(M_PI)
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO2_F static_cast<float>(M_PI_2)
#define CUDART_PIO4 M_PI_4
#define CUDART_PIO4_F static_cast<float>(M_PI_4)
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_TWO_F static_cast<float>(M_SQRT2)
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_SQRT_HALF_F static_cast<float>(M_SQRT1_2)
#define CUDART_LN2 M_LN2
#define CUDART_LN2_F static_cast<float>(M_LN2)
#define CUDART_L2E M_LOG2E
#define CUDART_L2E_F static_cast<float>(M_LOG2E)
