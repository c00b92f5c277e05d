// The shared counter hands out work until it passes a limit that never changes.
__global__ void drain(int *next, const int *count, int *out) {
  for (int job; (job = atomicAdd(next, 1)) < *count;) out[job] = job;
  while (*next < count[1]) out[atomicAdd(next, 1)] = 0;
}
// gap: loop
