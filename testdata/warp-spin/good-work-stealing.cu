// The loop draws work from a counter until none is left.
__global__ void square_all(const float *in, float *out, unsigned *cursor, unsigned n) {
  unsigned job;
  while ((job = atomicAdd(cursor, 1u)) < n)
    out[job] = in[job] * in[job];
}
