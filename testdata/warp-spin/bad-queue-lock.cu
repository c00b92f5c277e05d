// In a list-based queue lock, each lane waits for its predecessor to clear its flag.
struct Node { volatile int locked; };
__global__ void add(Node *nodes, int *tail, int *sum) {
  const int me = threadIdx.x + 1;
  nodes[me].locked = 1;
  __threadfence();
  const int before = atomicExch(tail, me);
  while (nodes[before].locked) {} // expect: warp-spin
  __threadfence();
  *sum += me;
  __threadfence();
  nodes[me].locked = 0;
}
