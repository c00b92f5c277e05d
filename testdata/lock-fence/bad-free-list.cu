// The pool's head is popped under a lock with no fences, and the node leaves by a return.
struct Node { Node *next; int payload; };
struct Pool { int lock; Node *head; };
__device__ Node *pop(Pool &pool) {
  while (atomicCAS(&pool.lock, 0, 1)) {}
  Node *node = pool.head;
  if (node) pool.head = node->next; // expect: lock-fence
  atomicExch(&pool.lock, 0);
  return node;
}
__global__ void take(Pool *pool) { if (threadIdx.x == 0) if (Node *n = pop(*pool)) n->payload = blockIdx.x; }
