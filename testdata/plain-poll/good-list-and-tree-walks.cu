// Both loops move along pointers, and end by themselves.
struct Item { int key; const Item *next; };
struct Tree { int key; const Tree *child[2]; const Item *items; };

__global__ void count_items(const Tree *root, const int *keys, int *counts) {
  const int key = keys[threadIdx.x];
  const Tree *node = root;
  while (node && node->key != key) node = node->child[node->key < key];
  int n = 0;
  if (node)
    for (const Item *it = node->items; it != nullptr; it = it->next) n++;
  counts[threadIdx.x] = n;
}
