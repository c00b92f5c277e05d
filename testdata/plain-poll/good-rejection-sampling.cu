// The generator's state lives in memory, and each draw moves it on.
struct Rng { unsigned s; __device__ float next() { s = s * 1664525u + 1013904223u; return s * 0x1p-32f; } };
__global__ void draw(Rng *rngs, const float *limit, float *out) {
  Rng &rng = rngs[threadIdx.x];
  float x;
  do x = rng.next(); while (x > *limit);
  Rng mine = rng;
  while (mine.next() > limit[1]) {}
  out[threadIdx.x] = x;
}
