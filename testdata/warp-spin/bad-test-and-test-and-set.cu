// Reading before the exchange lowers the traffic, but the holder is still a lane of the same warp.
struct Spinlock {
  int state;
  __device__ bool looks_free() const { return *(const volatile int *)&state == 0; }
  __device__ bool try_lock() { return looks_free() && atomicExch(&state, 1) == 0; }
  __device__ void lock() {
    while (!try_lock()) {} // expect: warp-spin
    __threadfence();
  }
  __device__ void unlock() {
    __threadfence();
    atomicExch(&state, 0);
  }
};

struct Pixel { Spinlock guard; float depth; unsigned colour; };

__global__ void raster(Pixel *frame, const int *where, const float *z, const unsigned *rgb) {
  const int f = threadIdx.x + blockDim.x * blockIdx.x;
  Pixel *px = frame + where[f];
  px->guard.lock();
  if (z[f] < px->depth) {
    px->depth = z[f];
    px->colour = rgb[f];
  }
  px->guard.unlock();
}
