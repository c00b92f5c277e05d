// The library advances the generator behind the pointer.
#include <curand_kernel.h>
__global__ void draw(curandState *states, const float *limit, float *out) {
  float x;
  do x = curand_uniform(&states[threadIdx.x]); while (x > *limit);
  curandState mine = states[threadIdx.x];
  while (curand_normal(&mine) > limit[1]) {}
  out[threadIdx.x] = x;
}
// gap: call
