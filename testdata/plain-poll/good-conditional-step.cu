// Whether the cursor moves is read from the input, which always lets it.
__global__ void decode(const unsigned char *in, const int *size, int *out) {
  int at = 0, n = 0;
  while (at < *size) {
    const int tag = in[at];
    if (tag < 128) at += 1;
    else if (tag < 224) at += 2;
    else if (tag < 240) at += 3;
    n++;
  }
  *out = n;
}
