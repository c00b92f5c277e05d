// The loop's bounds are constants, although nothing gives them values.
template <class Word> struct Filter {
  static constexpr unsigned words = sizeof(Word), step = words / 2;
  __device__ bool holds(Word hash, const Word *stored) const {
    for (unsigned i = 0; i < words; ++i)
      if (!(stored[0] >> (hash >> i * step))) return false;
    return true;
  }
};
