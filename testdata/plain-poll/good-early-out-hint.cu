// The search ends by itself. The plain flag only lets it stop sooner.
__global__ void search(const int *keys, int n, int wanted, int *found) {
  for (int i = threadIdx.x; i < n && *found < 0; i += blockDim.x)
    if (keys[i] == wanted) *found = i;
}
// gap: unreached
