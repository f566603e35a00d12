// The runtime's names on either platform: GPU(Malloc) is hipMalloc or cudaMalloc.
#pragma once

#ifdef WITH_HIP
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif
