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

/// How many tiles the extents have on each axis.
Extents tilesOf(const abi::Shape &Form, Extents Sizes);

/// A work-group for each tile, as far as the device allows.
Grid gridOfTiles(const DeviceInfo &Info, const Extents &Tiles,
                 const Extents &Group);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_GEOMETRY_H
