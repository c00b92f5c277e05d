// Launches that repeat, and cost enough to be kept. With an argument, the last one races.

enum { COUNT = 1 << 14 };
__device__ unsigned salt;

__global__ void stir(const unsigned *in, unsigned *out) {
  unsigned i = blockIdx.x * 256 + threadIdx.x, word = in[i] + salt;
  for (int turn = 0; turn < 64; turn++) word = word * 1664525 + (word >> 7) + i;
  out[i] = word;
}

static unsigned expected(unsigned word, unsigned i) {
  for (int turn = 0; turn < 64; turn++) word = word * 1664525 + (word >> 7) + i;
  return word;
}

static bool ends_with(const unsigned *words, unsigned wanted) {
  unsigned last;
  cudaMemcpy(&last, words + COUNT - 1, 4, cudaMemcpyDefault);
  return last == wanted;
}

int main(int count, char **) {
  unsigned *in, *out, word = 0;
  cudaMalloc(&in, COUNT * 4), cudaMalloc(&out, COUNT * 4);
  cudaMemset(in, 0, COUNT * 4);
  bool is_right = true;
  for (unsigned turn = 0; turn < 12; turn++) {
    unsigned value = turn / 6;
    cudaMemcpyToSymbol(salt, &value, 4);
    cudaMemset(out, 0, COUNT * 4);
    stir<<<COUNT / 256, 256>>>(in, out);
    is_right &= ends_with(out, expected(value, COUNT - 1));
  }
  for (int turn = 0; turn < 6; turn++) {
    stir<<<COUNT / 256, 256>>>(in, in);
    is_right &= ends_with(in, word = expected(word + 1, COUNT - 1));
  }
  if (count == 1) return !is_right;
  cudaStream_t streams[2];
  for (auto &stream : streams) cudaStreamCreate(&stream);
  for (int turn = 0; turn < 6; turn++) stir<<<COUNT / 256, 256, 0, streams[0]>>>(in, out), cudaDeviceSynchronize();
  stir<<<COUNT / 256, 256, 0, streams[0]>>>(in, out);
  cudaMemsetAsync(in, 1, 4, streams[1]);
  return cudaDeviceSynchronize();
}
