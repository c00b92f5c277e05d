// The loops move through arrays that they also write.
__global__ void order(int *all, int *sizes) {
  int *a = all + threadIdx.x * 64, &n = sizes[threadIdx.x];
  bool swapped = true;
  while (swapped) {
    swapped = false;
    for (int i = 1; i < n; i++)
      if (a[i - 1] > a[i]) { int t = a[i]; a[i] = a[i - 1]; a[i - 1] = t; swapped = true; }
  }
  while (n > 0 && a[n - 1] == 0) --n;
}
