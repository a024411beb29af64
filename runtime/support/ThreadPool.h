//===- ThreadPool.h - The runtime's host threads --------------------------===//
//
// One pool runs the kernels of the host device, and the parts of large copies.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_THREADPOOL_H
#define OFFLOAD_RUNTIME_SUPPORT_THREADPOOL_H

#include "support/FunctionRef.h"

#include <cstdint>

namespace offload::rt {

/// The first entry of OMP_NUM_THREADS, else the usable CPUs, within the quota.
unsigned hostThreads();

/// Calls Body for each part in [0, Parts) and returns when all are done. At
/// most \p MaxThreads take part, the caller among them, and fewer when the
/// program's other threads are in here too. Repeated calls give a part to the
/// same thread where they can, so that it finds its data in its cache.
void parallelFor(uint32_t Parts, unsigned MaxThreads,
                 FunctionRef<void(uint32_t)> Body);

/// For the child of a fork, which has no workers.
void abandonHostThreads();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_THREADPOOL_H
