//===- Storage.h - Device buffers that stand for host ranges --------------===//
//
// A device buffer stands for one contiguous range of host addresses, so a
// kernel translates an address with one addition. Buffers whose ranges come to
// overlap are merged.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_STORAGE_H
#define OFFLOAD_RUNTIME_MEMORY_STORAGE_H

#include "device/Device.h"
#include "support/RangeSet.h"

#include <cassert>

namespace offload::rt {

/// Device memory for a range of host addresses. It remembers enough about the
/// commands that use it to let copies overlap the others.
struct Block {
  Range Extent;
  Buffer Data;
  /// Laid out like Data. Allocated at the first store that is not exact.
  Buffer Pristine;

  /// The Access::Owner that reserved it.
  const void *Owner = nullptr;
  /// It has grown to include an adjacent range, as when a loop visits row after
  /// row.
  bool IsCreeping = false;
  unsigned Loads = 0;

  /// Covers what commands have used of Data. The rest is idle after Inherited.
  Range Used;
  Event Inherited;

  Address origin() const { return alignDown(Extent.Begin, 256); }
  uint64_t bytes() const { return Extent.End - origin(); }
  Location pristine(Address A) const { return Pristine.at(A - origin()); }

  /// Where \p R starts in Data, for a command that is about to be queued.
  Location use(Range R) {
    Location At = forDownload(R.Begin);
    if (!Used.overlaps(R))
      At.IdleAfter = Inherited;
    Used = Used.hull(R);
    Data.LastUse = {};
    return At;
  }
  Location forDownload(Address A) const {
    return {Data.memory(), A - origin(), Data.LastUse};
  }
};

/// Blocks that do not overlap. Knows nothing of what they hold.
class Storage {
public:
  explicit Storage(Device &On) : On(&On) {}

  bool empty() const { return Blocks.empty(); }

  /// Makes one block span \p R, merging those that it meets. The bytes in
  /// \p Live, and the pristine ones in \p LivePristine, keep their values.
  /// A small range also joins a block nearby that has the same \p Owner.
  Error reserve(Range R, const void *Owner, const RangeSet &Live,
                const RangeSet &LivePristine);
  /// Whether reserve would leave every block where it is.
  bool spans(Range R) const {
    auto It = Blocks.upper_bound(R.Begin);
    return R.empty() || (It != Blocks.end() && It->second.Extent.contains(R));
  }

  /// The block that holds \p A.
  Block &at(Address A) {
    auto It = Blocks.upper_bound(A);
    assert(It != Blocks.end() && "the address was not reserved");
    return It->second;
  }

  /// Calls Visit with each block that meets \p Set, and its part of the set.
  Error forEach(const RangeSet &Set,
                FunctionRef<Error(Block &, const RangeSet &)> Visit);

  /// Frees the blocks that meet \p Within and hold nothing of \p Live.
  void trim(Range Within, const RangeSet &Live);

  /// Moves every block into the memory of \p Host, or none.
  Error moveTo(Device &Host, const RangeSet &Live);

  void clear() { Blocks.clear(); }

private:
  Error allocate(Block &B);

  Device *On;
  std::map<Address, Block> Blocks; ///< By their end.
};

/// Queues a copy within one device.
Error copyOnDevice(Device &On, Location To, Location From, uint64_t Bytes);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_STORAGE_H
