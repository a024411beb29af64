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

/// True, at no system call, for the live stack of this thread, the brk heap and
/// the program's own data.
bool isPlainlyReadable(Range R);

bool isReadable(Range R);

/// The part of \p R before its first unreadable byte.
Range readablePrefix(Range R);

/// The hull of the readable parts of \p R.
Range readableHull(Range R);

/// Whether every page of \p R is mapped, readable or not. Its cost does not
/// grow with the size.
bool isMapped(Range R);

/// Copies \p From to \p To, with zeros for unreadable pages. Fails only if
/// the system forbids process_vm_readv.
[[nodiscard]] bool readCarefully(void *To, Range From);

/// Copies a few bytes that are readable, but perhaps not the program's.
void readUnchecked(void *To, Range From);

/// Whether a sanitizer watches memcpy in this process.
bool isSanitized();

/// The size of the heap block at \p Block, if \p Deallocator is known to hand
/// it to the allocator that malloc_usable_size speaks for.
std::optional<uint64_t> heapBlockSize(void *Block, const void *Deallocator);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_HOSTMEMORY_H
