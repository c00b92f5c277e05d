// A barrier stands between the two.
__global__ void k(float *data) {
  __shared__ __align__(16) float cells[512];
  reinterpret_cast<float4 *>(cells)[threadIdx.x] = reinterpret_cast<float4 *>(data)[threadIdx.x];
  __syncthreads();
  data[512 + threadIdx.x] = cells[(127 - threadIdx.x) * 4 + 1];
}

void start(float *data) { k<<<1, 128>>>(data); }
