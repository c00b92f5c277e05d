// A float is read from the middle of a float4 that another warp stores.
__global__ void k(float *data) {
  __shared__ __align__(16) float cells[512];
  reinterpret_cast<float4 *>(cells)[threadIdx.x] = reinterpret_cast<float4 *>(data)[threadIdx.x];
  data[512 + threadIdx.x] = cells[(127 - threadIdx.x) * 4 + 1]; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
