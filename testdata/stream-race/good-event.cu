// Two streams use one buffer, and an event orders them.
__global__ void produce(int *data) { data[threadIdx.x] = 1; }
__global__ void consume(const int *data, int *out) { out[threadIdx.x] = data[threadIdx.x]; }

void run(int *data, int *out) {
  cudaStream_t first, second;
  cudaEvent_t ready;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&ready);
  produce<<<1, 64, 0, first>>>(data);
  cudaEventRecord(ready, first);
  cudaStreamWaitEvent(second, ready, 0);
  consume<<<1, 64, 0, second>>>(data, out);
}
