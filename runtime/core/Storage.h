//===- Storage.h - Device buffers that stand for host ranges --------------===//

#ifndef OFFLOAD_RUNTIME_CORE_STORAGE_H
#define OFFLOAD_RUNTIME_CORE_STORAGE_H

#include "core/Device.h"
#include "support/RangeSet.h"

namespace offload::rt {

/// Device memory for a range of host addresses.
struct Block {
  Range Extent;
  Buffer Data;
  /// Laid out like Data. Allocated at the first store that is not exact.
  Buffer Pristine;

  Address origin() const { return alignDown(Extent.Begin, 256); }
  uint64_t bytes() const { return Extent.End - origin(); }
  Location data(Address A) const { return Data.at(A - origin()); }
  Location pristine(Address A) const { return Pristine.at(A - origin()); }
};

/// Blocks that do not overlap. Knows nothing of what they hold.
class Storage {
public:
  explicit Storage(Device &On) : On(&On) {}

  bool empty() const { return Blocks.empty(); }

  /// Makes one block span \p R, merging those that it meets. The bytes in
  /// \p Live, and the pristine ones in \p LivePristine, keep their values.
  Error reserve(Range R, const RangeSet &Live, const RangeSet &LivePristine);

  /// The block that holds \p A.
  Block &at(Address A) { return Blocks.upper_bound(A)->second; }

  /// Calls Visit with each block that meets \p Set, and its part of the set.
  Error forEach(const RangeSet &Set,
                FunctionRef<Error(Block &, const RangeSet &)> Visit);

  /// Frees the blocks that meet \p Within and hold nothing of \p Live.
  void trim(Range Within, const RangeSet &Live);

  /// Moves every block into the memory of \p Host, or none.
  Error moveTo(Device &Host, const RangeSet &Live);

  void clear() { Blocks.clear(); }

private:
  Device *On;
  std::map<Address, Block> Blocks; ///< By their end.
};

/// Queues a copy within one device.
Error copyOnDevice(Device &On, Location To, Location From, uint64_t Bytes);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_CORE_STORAGE_H
