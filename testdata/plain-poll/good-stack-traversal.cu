// The traversal keeps its own stack.
struct Node { int left, right; float lo, hi; };
__global__ void count(const Node *__restrict__ nodes, const float *q, int *out) {
  int stack[32], *top = stack, hits = 0;
  *top++ = -1;
  int at = 0;
  do {
    const Node n = nodes[at];
    if (q[threadIdx.x] < n.lo || q[threadIdx.x] > n.hi) at = *--top;
    else if (n.left < 0) { hits++; at = *--top; }
    else { *top++ = n.right; at = n.left; }
  } while (at != -1);
  out[threadIdx.x] = hits;
}
