// One of the two cursors moves on each turn.
__global__ void intersect(const int *a, const int *b, const int *sizes, int *out) {
  int i = 0, j = 0, common = 0;
  while (i < sizes[0] && j < sizes[1]) {
    const int x = a[i], y = b[j];
    if (x <= y) i++;
    if (y <= x) j++;
    common += x == y;
  }
  *out = common;
}
