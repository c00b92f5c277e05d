// Stands in for every header of PyTorch. It declares enough to keep kernels and launches readable.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "torch/scalars.h"

#include "torch/tensor.h"

#include "torch/macros.h"
