// `int *volatile` makes the pointer volatile and leaves the data plain.
struct Channel {
  int *volatile doorbell;
  int *replies;
};

__global__ void serve(Channel ch) {
  while (ch.doorbell[0] == 0) { // expect: plain-poll
  }
  ch.replies[threadIdx.x] = 1;
}
