// The loop waits for the clock. The plain load is only its limit.
__global__ void delay(const long long *cycles) {
  const long long start = clock64();
  while (clock64() - start < *cycles) {}
}
