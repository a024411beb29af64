//===- UnitBuffer.cpp - Values that a unit passes to its serial part ------===//

#include "memory/UnitBuffer.h"

#include "memory/Coherence.h"
#include "support/Arithmetic.h"

#include <unistd.h>

namespace offload::rt {

/// The serial loop needs no such memory, so a unit must not starve the program.
static uint64_t largestBuffer() {
  static const uint64_t Bytes =
      uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 8;
  return std::min(Bytes, GiB);
}

void *UnitBuffer::open(Coherence &View, uint64_t Bytes) {
  close(View);
  if (Bytes > largestBuffer() || !(Start = std::malloc(Bytes + 1)))
    return nullptr;
  Size = Bytes + 1;
  View.forget(range());
  return Start;
}

void UnitBuffer::close(Coherence &View) {
  if (Start)
    View.forget(range());
  std::free(Start);
  Start = nullptr;
  Size = 0;
}

} // namespace offload::rt
