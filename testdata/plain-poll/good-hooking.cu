// A failed link gives a smaller label to go on with.
__device__ int root(const int *label, int v) { while (label[v] != v) v = label[v]; return v; }
__global__ void unite(int *label, const int2 *edges) {
  int a = edges[threadIdx.x].x, b = edges[threadIdx.x].y;
  bool done;
  do {
    a = root(label, a);
    b = root(label, b);
    if (a < b) { int old = atomicMin(&label[b], a); done = old == b; b = old; }
    else if (b < a) { int old = atomicMin(&label[a], b); done = old == a; a = old; }
    else done = true;
  } while (!done);
}
