//===- DeviceCache.h - One device's copy of host memory -------------------===//
//
// Tracks, by host address, which bytes a device holds a current copy of
// (valid), and which of those the host lacks (newer, or dirty). Another thread
// may own the bytes between two that a loop stores to, so newer bytes are
// tracked exactly.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_DEVICECACHE_H
#define OFFLOAD_RUNTIME_MEMORY_DEVICECACHE_H

#include "memory/Transfer.h"

#include <list>

namespace offload::rt {

/// What it takes to put a device cache back as it was before a launch.
struct Snapshot {
  struct Copy {
    Range Of;
    Buffer Values;
  };
  std::vector<Copy> Copies;
  RangeSet InPristine; ///< Here the pristine copy serves.
};

/// Knows for each byte whether the device has its current value, and whether
/// the host lacks it. Keeping several device caches in step is Coherence's job.
class DeviceCache {
public:
  /// A device has several device caches, or banks, while data streams through
  /// it.
  explicit DeviceCache(Device &On, unsigned Bank = 0)
      : On(&On), Bank(Bank), Blocks(On) {}

  Device &device() const { return *On; }
  unsigned bank() const { return Bank; }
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
  Error reserve(Range R, const void *Owner = nullptr);
  bool hasReserved(Range R) const { return Blocks.spans(R); }
  Block &blockAt(Address A) { return Blocks.at(A); }
  /// If \p Missing is one of many rows that are loaded in turn, the readable
  /// range in which the next are likely to be.
  Range rowsAhead(Range Missing);
  /// The host must be current in \p Wanted, but for this device cache's
  /// patches.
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
  Error writeBack(const RangeSet &Wanted, UndoLog *Log);
  /// Lets later uploads do most of that in the background. Nothing after
  /// \p Written may have stored to \p Wanted.
  void startWriteBack(const RangeSet &Wanted, const Event &Written,
                      UndoLog *Log);
  /// Waits for those. What fails to arrive stays newer, for writeBack to retry.
  void finishWriteBacks();
  /// Forgets the device's copy, even if it is the newer one.
  void drop(const RangeSet &Set);
  /// Writes back and frees every buffer that does not lie within \p Keep.
  Error evictAllBut(const RangeSet &Keep, UndoLog *Log);
  /// Frees buffers around \p R that hold nothing any more.
  void trim(Range R) { Blocks.trim(R, Held); }
  void clear();
  /// Keeps only the changes, and those in the memory of \p Host.
  Error evacuate(Device &Host);

private:
  struct WriteBack {
    RangeSet Due;
    std::vector<Download> Jobs;
  };

  void finishWriteBacksIn(const RangeSet &Set);
  void markWrittenBack(const RangeSet &Due);
  void addPatch(StridedRange Runs);
  void removeChanges(const RangeSet &Set);
  void removeFromPatches(const RangeSet &Set);

  Device *On;
  unsigned Bank;
  Storage Blocks;
  std::list<WriteBack> UnderWay;
  RangeSet Valid, Held;
  Changes Newer; ///< Exact and Masked are disjoint, and within Valid.
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_DEVICECACHE_H
