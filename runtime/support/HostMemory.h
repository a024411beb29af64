//===- HostMemory.h - Reading memory that may not be there ----------------===//
//
// Over-approximated ranges can run off their allocation. Nothing here faults
// on them, and no sanitizer sees these reads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_HOSTMEMORY_H
#define OFFLOAD_RUNTIME_SUPPORT_HOSTMEMORY_H

#include "support/RangeSet.h"

#include <optional>

namespace offload::rt {

/// No pointer that a program can follow is at or above this.
constexpr Address AddressLimit = Address(1) << 62;

/// Whether \p R is in the live stack of this thread, the brk heap or the
/// program's own data, which free never unmaps. Makes no system call, so it
/// cannot tell whether the program has protected a page there.
bool isLongLived(Range R);

/// These ask the kernel, so the answer holds for this moment.
bool isReadable(Range R);
bool isReadable(const RangeSet &Set);

/// Answers many such questions in a row, as for the rows of a table, with few
/// system calls.
class PageProber {
public:
  bool isReadable(Address A);

private:
  RangeSet Known;
  unsigned Probes = 0;
};

/// The part of \p R before its first unreadable byte.
Range readablePrefix(Range R);

/// The hull of the readable parts of \p R.
Range readableHull(Range R);

/// Copies what is readable of \p From to \p To. The rest has no value, and only
/// serves where the serial code would not read it.
void readCarefully(void *To, Range From);

/// Copies bytes that are readable, but perhaps not the program's.
void readUnchecked(void *To, Range From);

/// Whether a sanitizer watches memcpy in this process.
bool isSanitized();

/// The size of the heap block at \p Block, if \p Deallocator is known to hand
/// it to the allocator that malloc_usable_size speaks for.
std::optional<uint64_t> heapBlockSize(void *Block, const void *Deallocator);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_HOSTMEMORY_H
