// The loops advance through a string until its end.
__device__ const char *skip_blanks(const char *s) {
  while (*s == ' ') ++s;
  return s;
}

__global__ void word_lengths(const char *text, const int *starts, int *lengths) {
  const char *word = skip_blanks(text + starts[threadIdx.x]);
  int n = 0;
  while (word[n] && word[n] != ' ') n++;
  lengths[threadIdx.x] = n;
}
