// The iteration converges by itself. Its tolerance is in memory.
__global__ void newton(const float *a, const float *tolerance, float *x) {
  float r = a[threadIdx.x];
  while (fabsf(r * r - a[threadIdx.x]) > *tolerance) r = 0.5f * (r + a[threadIdx.x] / r);
  while (x[threadIdx.x] > 1) x[threadIdx.x] /= 2;
  x[threadIdx.x] += r;
}
