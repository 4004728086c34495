#version 450
#extension GL_EXT_buffer_reference : require

// Copies a launch's counters, and writes the sum of its tallies as the copy's only one.
// See runner/runtime/tallies.h.

// At least kMaxTallies.
layout(local_size_x = 64) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };

layout(push_constant) uniform Arguments {
  Words counters;
  Words copy;
  uint counter_words;
  uint tally_count;
  uint stride_words;
};

shared uint sum;

void main() {
  uint lane = gl_LocalInvocationID.x;
  if (lane < counter_words) copy.at[lane] = counters.at[lane];
  uint tally = lane < tally_count ? counters.at[(1 + lane) * stride_words] : 0;
  if (lane == 0) sum = 0;
  barrier();
  atomicAdd(sum, tally);
  barrier();
  if (lane == 0) copy.at[stride_words] = sum;
}
