//===- Transfer.h - Moving exactly the right bytes ------------------------===//
//
// Many small pieces move as a few large copies. What lies between them is
// never stored to, on the host or where the device's copy is the newer one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_TRANSFER_H
#define OFFLOAD_RUNTIME_MEMORY_TRANSFER_H

#include "memory/Access.h"
#include "memory/Storage.h"
#include "memory/UndoLog.h"

namespace offload::rt {

/// The runs of a strided range that lie in a set.
struct Patch {
  StridedRange Runs;
  RangeSet Within;
};

/// The bytes whose device copy is newer than the host's.
struct Changes {
  RangeSet Exact;
  std::vector<Patch> Patches;
  /// Here, only the bytes that differ from the block's pristine copy.
  RangeSet Masked;
  /// The union of Exact, Masked and each patch's Within.
  RangeSet Cover;
};

/// Copies \p Wanted, which meets no change but a patch, into \p To. Outside
/// \p Readable the host's memory is read with care.
Error load(Device &On, Block &To, const RangeSet &Wanted,
           const RangeSet &Readable, const Changes &Newer);

/// Stores to the host the changes in \p Wanted, noting them in \p Log if that
/// is not null.
Error store(Device &On, const Block &From, const RangeSet &Wanted,
            const Changes &Newer, UndoLog *Log);

/// The downloads that would do the same for the changes that are not masked.
/// They refer to neither \p From nor \p Newer.
std::vector<Download> planStore(const Block &From, const RangeSet &Wanted,
                                const Changes &Newer, UndoLog *Log);

/// Completes every job, even after one has failed.
Error completeAll(Device &On, const std::vector<Download> &Jobs);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_TRANSFER_H
