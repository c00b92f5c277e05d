// The fields of two base classes are different bytes.
struct Count { int count; };
struct Total { float total; __device__ void set(float value) { total = value; } };
struct Both : Count, Total { __device__ void clear() { total = 0; } };
__global__ void k(float *data) {
  __shared__ Both first, second;
  if (threadIdx.x == 0) first.count = second.count = 1;
  if (threadIdx.x == 64) first.set(*data);
  if (threadIdx.x == 96) second.clear();
}

void start(float *data) { k<<<1, 128>>>(data); }
