// The host polls a managed variable.
__managed__ int done;
__global__ void finish() { *(volatile int *)&done = 1; }
int main() { finish<<<1, 1>>>(); while (done == 0) {} } // expect: plain-poll
