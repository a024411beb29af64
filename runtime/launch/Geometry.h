//===- Geometry.h - The grid for a launch ---------------------------------===//
//
// Chooses the number and the shape of work-groups from the extents of a launch.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_GEOMETRY_H
#define OFFLOAD_RUNTIME_LAUNCH_GEOMETRY_H

#include "abi/Kernel.h"
#include "device/Device.h"

namespace offload::rt {

/// The work-group sizes that are worth trying, the default first.
std::vector<unsigned> groupSizes(const DeviceInfo &Info, const Function &Entry);

/// A thread for each item, as far as the device allows, in groups of at most
/// \p GroupSize threads. Zero stands for the default.
Grid gridOver(const DeviceInfo &Info, const Function &Entry,
              const Extents &Sizes, unsigned GroupSize = 0);

/// The threads that Main wants on each axis.
Extents blocksOf(const abi::Kernel &Kernel, Extents Sizes);

/// The grid for EntryTiled, if the device can run that and it is likely to beat
/// Main. \p Trips is the length of the loop that it cuts into strips.
std::optional<Grid> gridOfTiles(const DeviceInfo &Info,
                                const abi::Kernel &Kernel,
                                const Function &Tiled, const Extents &Sizes,
                                uint64_t Trips);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_GEOMETRY_H
