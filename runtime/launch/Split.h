//===- Split.h - Dividing a unit among devices ----------------------------===//
//
// Divides a launch into pieces, for several devices or for data that does not
// fit on one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_SPLIT_H
#define OFFLOAD_RUNTIME_LAUNCH_SPLIT_H

#include "launch/Execution.h"

namespace offload::rt {

bool canSplit(const abi::Unit &Unit);

/// Divides the outermost extent of each launch among \p Devices, and a share
/// that does not fit its device into pieces that do. Fails, and takes \p Eager,
/// like runWhole.
Error runSplit(Execution &Run, const std::vector<Device *> &Devices,
               bool Eager);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_SPLIT_H
