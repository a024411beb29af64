//===- Mirror.h - One device's copy of host memory ------------------------===//

#ifndef OFFLOAD_RUNTIME_CORE_MIRROR_H
#define OFFLOAD_RUNTIME_CORE_MIRROR_H

#include "core/Transfer.h"

namespace offload::rt {

/// What it takes to put a mirror back as it was before a launch.
struct Snapshot {
  struct Copy {
    Range Of;
    Buffer Values;
  };
  std::vector<Copy> Copies;
  RangeSet InPristine; ///< Here the pristine copy serves.
};

/// Knows for each byte whether the device has its current value, and whether
/// the host lacks it. Keeping several mirrors in step is Coherence's job.
class Mirror {
public:
  explicit Mirror(Device &On) : On(&On), Blocks(On) {}

  Device &device() const { return *On; }
  bool empty() const { return Blocks.empty(); }

  /// Every byte of this is current on the device.
  const RangeSet &valid() const { return Valid; }
  /// Covers the bytes that are current only on the device.
  const RangeSet &newer() const { return Newer.Cover; }
  /// The union of the two.
  const RangeSet &held() const { return Held; }

  /// What \p A needs and the device lacks.
  RangeSet missing(const Access &A) const;
  /// Whether commit can record A's StoredRuns at a bounded cost.
  bool hasRoomFor(const Access &A) const;

  /// \name The steps around a launch, in order
  /// @{
  Error reserve(Range R) { return Blocks.reserve(R, Held, Newer.Masked); }
  const Block &blockAt(Address A) { return Blocks.at(A); }
  /// The host must be current in \p Wanted, but for this mirror's patches.
  Error load(const RangeSet &Wanted, const RangeSet &Readable);
  /// Takes a pristine copy of what may be stored to.
  Error protect(const Access &A, Snapshot &Undo);
  /// Saves what A writes and the host lacks; with \p AlsoValid, all that would
  /// otherwise have to be loaded again.
  Error save(const Access &A, bool AlsoValid, Snapshot &Undo);
  void commit(const Access &A);
  /// Instead of commit. Fails if the only copy of something is gone.
  Error rollBack(const Access &A, const Snapshot &Undo);
  /// @}

  /// Makes the host current in \p Wanted.
  Error writeBack(const RangeSet &Wanted, Journal *Log);
  /// Forgets the device's copy, even if it is the newer one.
  void drop(const RangeSet &Set);
  /// Writes back and frees every buffer that does not lie within \p Keep.
  Error evictAllBut(const RangeSet &Keep, Journal *Log);
  /// Frees buffers around \p R that hold nothing any more.
  void trim(Range R) { Blocks.trim(R, Held); }
  void clear();
  /// Keeps only the changes, and those in the memory of \p Host.
  Error evacuate(Device &Host);

private:
  void addPatch(Lattice Runs);
  void removeChanges(const RangeSet &Set);
  void removeFromPatches(const RangeSet &Set);

  Device *On;
  Storage Blocks;
  RangeSet Valid, Held;
  Changes Newer; ///< Exact and Masked are disjoint, and within Valid.
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_CORE_MIRROR_H
