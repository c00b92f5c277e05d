// clang's runtime wrapper includes this, and a toolkit may come without cuRAND.
