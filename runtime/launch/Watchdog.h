//===- Watchdog.h - Keeping launches short on a display GPU ---------------===//
//
// A GPU that drives a display kills a kernel that runs for seconds, and all
// data on the device with it. There, a long launch is cut along its outermost
// extent.
//
// The cuts follow from the work estimate and from rates that even a small GPU
// reaches. They depend on nothing measured, so sums round the same in each run.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_WATCHDOG_H
#define OFFLOAD_RUNTIME_LAUNCH_WATCHDOG_H

#include "launch/Execution.h"

namespace offload::rt {

/// Fails if a launch of the unit might take too long however it is cut.
Error checkWatchdog(const Execution &Run, const DeviceInfo &Info);

/// How much of its outermost extent a launch may run at once, if one step of
/// that has \p ItemsPerStep iterations.
Word longestCut(const Execution &Run, const DeviceInfo &Info,
                const abi::Kernel &K, uint64_t ItemsPerStep);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_WATCHDOG_H
