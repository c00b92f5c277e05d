// One function maps the memory, and another polls it through a global pointer.
static int *done;
__global__ void finish(volatile int *flag) { *flag = 1; }
static void set_up() { cudaHostAlloc(&done, sizeof *done, cudaHostAllocMapped); *done = 0; }
static void await() { while (!*done) {} } // expect: plain-poll
int main() { set_up(); finish<<<1, 1>>>(done); await(); }
