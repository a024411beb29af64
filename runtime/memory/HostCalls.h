//===- HostCalls.h - Library calls inside a region ------------------------===//
//
// memmove, memset and free on memory whose current value may be on a device.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_HOSTCALLS_H
#define OFFLOAD_RUNTIME_MEMORY_HOSTCALLS_H

#include "memory/Coherence.h"

namespace offload::rt {

/// memmove, on a device if that is where the data is.
void copyMemory(Coherence &View, Address To, Range From);

/// memset, likewise.
void fillMemory(Coherence &View, Range R, uint8_t Byte);

/// Makes a C string current on the host.
void readString(Coherence &View, Address Begin);

/// Before and after the library changes a std::string.
void writeStringObject(Coherence &View, Address Object);

/// Before a heap block is freed or, with \p Keep, moved.
void releaseBlock(Coherence &View, void *Block, const void *Deallocator,
                  bool Keep);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_HOSTCALLS_H
