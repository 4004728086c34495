#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_GOOGLE_include_directive : require

// The device library: scalar functions that the translator imports by name.
//
// OpenCL.std's NAME at width W is NAME_fW, and what it stores through a pointer is NAME_out_fW.
// Half goes through float unless NAME_f16 exists, which takes and returns bits. Names in CamelCase
// are internal, and are overloaded on the width.
//
// The code assumes only what every Vulkan driver gives: fma may round once or twice, float division
// and sqrt may be a few ulp off, and arithmetic may flush subnormals. It relies on the translator
// to forbid contraction and reassociation, and to round double division and sqrt correctly. Float
// and half functions never use double.
//
// Double functions must keep subnormals all the same. The translator sees to that in the short ones
// that quirks/keep_subnormals.cpp lists. The others use underflow.glsl where it matters.

#define BY_WIDTH(single, wide) wide
#include "each_width.glsl"
#undef BY_WIDTH

#define BY_WIDTH(single, wide) single
#include "each_width.glsl"

#include "conversions.glsl"
#include "half.glsl"
#include "texels.glsl"

void main() {}
