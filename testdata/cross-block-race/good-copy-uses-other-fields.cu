// Of each copy, only a field that nobody writes is used.
struct Item {
  float weight, share;
  int group;
};

__global__ void shares(Item *items, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) {
    Item item = items[k];
    sum += item.weight;
  }
  if (i < n)
    items[i].share = 1 / sum;
}
