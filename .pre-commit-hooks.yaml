# One process sees all files, since a kernel is judged by its launches. `verbose` keeps a partial
# file visible when the hook passes.
- id: cudalint
  name: cudalint
  description: Finds synchronisation bugs in CUDA C++. Builds cudalint by itself.
  entry: cudalint
  language: python
  types: [cuda]
  require_serial: true
  verbose: true
- id: cudalint-system
  name: cudalint
  description: Finds synchronisation bugs in CUDA C++. Runs the cudalint on PATH.
  entry: cudalint
  language: system
  types: [cuda]
  require_serial: true
  verbose: true
