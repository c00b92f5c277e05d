// Points of one warp can land on the same pixel.
struct Pixel { float depth; unsigned colour; };
__global__ void splat(const float3 *points, int n, Pixel *image, int *locks, int width) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float3 p = points[i];
    const int at = (int)p.y * width + (int)p.x;
    while (atomicExch(&locks[at], 1) != 0); // expect: warp-spin
    __threadfence();
    if (p.z < image[at].depth) image[at] = Pixel{p.z, (unsigned)i};
    __threadfence();
    atomicExch(&locks[at], 0);
  }
}
