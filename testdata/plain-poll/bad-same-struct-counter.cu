// The loop writes one field and polls another.
struct Control { int stop; float sum; };
__global__ void burn(Control *c) {
  for (int i = 0; !c->stop; i++) c->sum += sinf(i); // expect: plain-poll
}
