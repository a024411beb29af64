//===- Program.h - A unit's kernels on one device -------------------------===//
//
// Picks the unit's image for a device, and has the device load it on first use.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_PROGRAM_H
#define OFFLOAD_RUNTIME_LAUNCH_PROGRAM_H

#include "abi/Unit.h"
#include "device/Device.h"

namespace offload::rt {

struct Program {
  Error Status;
  /// An entry that the device's image lacks is an empty Function. Host
  /// threads have no entries here: those are read from the unit at each launch,
  /// since its library may have been loaded again at another address.
  /// Each kernel has one for each abi::Entry, and then one for each variant.
  std::vector<std::vector<Function>> Kernels;
};

/// Picks the image of \p Unit that suits \p On, and has the device load it.
/// \p Identity is the unit's UnitRecord::Identity.
Program loadProgram(Device &On, const abi::Unit &Unit, uint64_t Identity);

/// Why such a device cannot compute \p Unit in the calling thread's
/// floating-point mode, if it cannot.
Error checkFloatMode(const abi::Unit &Unit, const DeviceInfo &Info);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_PROGRAM_H
