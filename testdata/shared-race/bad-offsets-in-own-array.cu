// The indices come out of an array that a loop filled.
__global__ void k(float *data) {
  __shared__ float cells[512];
  int at[4];
  for (int i = 0; i < 4; i++) at[i] = i * 128 + threadIdx.x;
  for (int i = 0; i < 4; i++) cells[at[i]] = data[at[i]];
  for (int i = 0; i < 4; i++) data[at[i]] = cells[511 - at[i]]; // expect: shared-race
}

void start(float *data) { k<<<1, 128>>>(data); }
