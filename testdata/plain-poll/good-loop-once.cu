// The test was read once, but the loop is only ever left by its break.
__global__ void scan(const int *enabled, const int *text, int *out) {
  const bool on = *enabled;
  int i = 0;
  while (on) if (text[i++] == 0) break;
  *out = i;
}
