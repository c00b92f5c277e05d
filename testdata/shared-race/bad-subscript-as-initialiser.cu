// The read is a call of operator[] that is a whole initialiser.
struct View {
  float *cells;
  __device__ float operator[](int at) const { return cells[at]; } // expect: shared-race
};
__global__ void k(float *data) {
  __shared__ float cells[128];
  View view{cells};
  cells[threadIdx.x] = data[threadIdx.x];
  const float other = view[127 - threadIdx.x];
  data[threadIdx.x] = other;
}

void start(float *data) { k<<<1, 128>>>(data); }
