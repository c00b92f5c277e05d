// Whatever the word's type, this header reads it plainly.
#pragma once

template <typename Word> struct Event {
  Word *state;

  __device__ void set() { atomicExch(state, Word(1)); }
  __device__ void wait() const {
    while (*state == 0) {} // expect: plain-poll
  }
};
