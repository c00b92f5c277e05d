#pragma once

__device__ void __pipeline_memcpy_async(void *dst, const void *src, size_t size, size_t zfill = 0),
    __pipeline_commit(), __pipeline_wait_prior(size_t);
