#version 450

struct Particle {
  int id;
  vec2 place;
  vec2 speed;
};

layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Step { float seconds; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  particles[i].place += seconds * particles[i].speed;
}
