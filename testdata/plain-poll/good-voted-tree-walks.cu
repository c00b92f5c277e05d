// A vote steers each walk, and every turn moves on.
struct Node {
  int child[4];
  float mass, size;
};

__global__ void walk(const Node *nodes, const int *next, const int *down, const float *pos,
                     float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float p = pos[i], sum = 0;
  __shared__ int stack[8][32], where[8][32];
  int w = threadIdx.x / 32, depth = 0;
  if (threadIdx.x % 32 == 0) {
    stack[w][0] = n;
    where[w][0] = 0;
  }
  __syncwarp();
  while (depth >= 0) {
    int pd = where[w][depth], nd = stack[w][depth];
    __syncwarp();
    while (pd < 4) {
      int c = nodes[nd].child[pd];
      pd++;
      if (c < 0) {
        pd = 4;
        continue;
      }
      float d = nodes[c].size - p;
      if (c < n || __all_sync(~0u, d * d >= 1))
        sum += nodes[c].mass;
      else {
        if (threadIdx.x % 32 == 0) {
          where[w][depth] = pd;
          stack[w][depth] = nd;
        }
        __syncwarp();
        depth++;
        pd = 0;
        nd = c;
      }
    }
    depth--;
  }
  out[i] = sum;
}

__global__ void rope(const int *next, const int *down, const float *size, const float *pos,
                     float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, node = 0;
  float sum = 0;
  while (__any_sync(~0u, node >= 0)) {
    if (node >= 0) {
      bool open = size[node] > pos[i];
      if (!open)
        sum += size[node];
      node = open ? down[node] : next[node];
    }
  }
  out[i] = sum;
}

__global__ void rope2(const int *next, const int *down, const float *size, const float *pos,
                      float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, node = 0;
  float sum = 0;
  while (node >= 0) {
    if (__ballot_sync(~0u, size[node] > pos[i])) {
      if (down[node] >= 0) {
        node = down[node];
        continue;
      }
    }
    sum += size[node];
    node = next[node];
  }
  out[i] = sum;
}
