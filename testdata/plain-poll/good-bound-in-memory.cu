// The bounds are plain loads, but it is the counter and the error that end the loops.
struct Params { int count; float tolerance; };

__global__ void roots(const Params *p, const float *a, float *out) {
  for (int i = threadIdx.x; i < p->count; i += blockDim.x) {
    float x = a[i];
    while (fabsf(x * x - a[i]) > p->tolerance) x = 0.5f * (x + a[i] / x);
    out[i] = x;
  }
}
