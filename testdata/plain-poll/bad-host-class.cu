// The host's wrapper class keeps the mapped pointer in a member.
#define CHECK(call) do { if ((call) != cudaSuccess) abort(); } while (0)
template <class T> class Mapped {
  T *host_ = nullptr;
public:
  Mapped() { CHECK(cudaHostAlloc(&host_, sizeof(T), cudaHostAllocMapped)); *host_ = T(); }
  ~Mapped() { cudaFreeHost(host_); }
  T *get() const { return host_; }
  void await(T value) const { while (*host_ != value) {} } // expect: plain-poll
};
__global__ void finish(volatile int *done) { *done = 1; }
int main() {
  Mapped<int> done;
  finish<<<1, 1>>>(done.get());
  done.await(1);
}
