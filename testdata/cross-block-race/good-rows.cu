// Each block owns a row.
__global__ void reverse_rows(float *rows, int width) {
  float *row = rows + blockIdx.x * width;
  for (int i = threadIdx.x; i < width / 2; i += blockDim.x) {
    float kept = row[i];
    row[i] = row[width - 1 - i];
    row[width - 1 - i] = kept;
  }
}
