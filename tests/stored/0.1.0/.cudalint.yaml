ignore: [grid-spin]
severity:
  warp-spin: error
exclude: [third_party/, "**/generated/*.cu"]
flags: [-arch=sm_60, -I my include, "-DSTEP=1 + 1"]
primitives:
  - team::fence fence scope=device
