// Two streams use one buffer with no event between them.
__global__ void produce(int *data) { data[threadIdx.x] = 1; }
__global__ void consume(const int *data, int *out) { out[threadIdx.x] = data[threadIdx.x]; }

void run(int *data, int *out) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  produce<<<1, 64, 0, first>>>(data);
  consume<<<1, 64, 0, second>>>(data, out); // expect: stream-race
}
