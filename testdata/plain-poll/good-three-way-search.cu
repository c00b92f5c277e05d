// The three comparisons cover all cases, so each turn moves or ends.
__global__ void find(const int *a, int n, int key, int *out) {
  int lo = 0, hi = n - 1;
  while (lo <= hi) {
    const int mid = (lo + hi) / 2;
    if (a[mid] == key) { *out = mid; break; }
    else if (a[mid] < key) lo = mid + 1;
    else if (a[mid] > key) hi = mid - 1;
  }
}
// gap: unreached
