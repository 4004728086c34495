#version 450
layout(binding = 0) buffer Result { int result; };
void main() { result = BIAS; }
