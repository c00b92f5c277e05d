// A switch over the block's size picks the instantiation whose stride is that size.
template <int STRIDE> __global__ void twice(float *values, int count) {
  for (int i = threadIdx.x; i < count; i += STRIDE) values[i] *= 2;
}

void launch(float *values, int count, size_t threads) {
  switch (threads) {
  case 2: twice<2><<<1, threads>>>(values, count); break;
  case 32: twice<32><<<1, threads>>>(values, count); break;
  case 64: twice<64><<<1, threads>>>(values, count); break;
  }
}
