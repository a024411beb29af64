//===- Placement.h - A footprint's data, put where kernels reach it -------===//
//
// Gives each group of arrays in a footprint a device buffer with current data,
// and afterwards records what the kernels wrote, or undoes it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_PLACEMENT_H
#define OFFLOAD_RUNTIME_LAUNCH_PLACEMENT_H

#include "launch/Footprint.h"

#include <memory>

namespace offload::rt {

/// What a kernel is told about an array.
struct Binding {
  Word Memory = 0;
  Address Origin = 0;
  uint64_t Bytes = 0; ///< Zero for host memory itself.
};

/// A transaction on one device: open, launch, then either commit and publish,
/// or roll back.
class Placement {
public:
  Placement(Coherence &View, Device &On, const Footprint &Data)
      : View(View), On(On), Data(Data) {}

  enum class Undo {
    /// Only what needs no saving.
    None,
    /// Everything. Host threads then work on copies of what they write.
    Safe,
    /// The same, and a second attempt loads nothing again.
    Cheap,
  };

  /// \p CanRelocate is whether host kernels accept copies.
  Error open(Undo Level, bool CanRelocate);

  /// A null Memory if the array has no bytes.
  Binding bindingOf(size_t Array) const;

  /// Call before open, for accesses that are not to use the device's usual
  /// device cache.
  void useBanks(std::vector<unsigned> ForEachAccess) {
    Banks = std::move(ForEachAccess);
  }

  /// \p Done follows the kernels. When a launch is split, every share commits
  /// before any publishes.
  void commit(const Event &Done = {});
  Error publish();
  /// Fails if the only copy of something is gone.
  Error rollBack();
  /// Ends a transaction that did not commit, whether or not it rolled back.
  void abandon();

private:
  Error fillSlots(Undo Level, bool CanRelocate);

  struct Slot {
    const Access *Use;
    DeviceCache *Home; ///< Null for host memory itself.
    std::unique_ptr<Access> Coarser;
    Snapshot Before;
    Binding Where;
  };

  Coherence &View;
  Device &On;
  const Footprint &Data;
  std::vector<Slot> Slots;
  std::vector<unsigned> Banks;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_PLACEMENT_H
