// A barrier stands between the two.
struct Mirror {
  float *cells;
  template <int Size> __device__ float swap(float own) {
    cells[threadIdx.x] = own;
    __syncthreads();
    return cells[Size - 1 - threadIdx.x];
  }
  __device__ float swap_all(float own) { return swap<128>(own); }
};
__global__ void k(float *data) {
  __shared__ float cells[128];
  data[threadIdx.x] = Mirror{cells}.swap_all(data[threadIdx.x]);
}

void start(float *data) { k<<<1, 128>>>(data); }
