//===- Arena.h - All of a device's memory, as one buffer ------------------===//
//
// A CUDA pointer can be offset and stored, and OpenCL's buffers cannot. So a
// pointer is an offset into one buffer, plus a fixed address. The buffer is
// replaced by a larger one when it is full, which changes no pointer.
//
// For a local device the addresses are reserved in this process. Managed and
// pinned memory is then mapped there, and has one address on both sides.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_ARENA_H
#define OFFLOAD_RUNTIME_CUDART_ARENA_H

#include "device/Device.h"

namespace offload::rt::cudart {

/// Not thread-safe.
class Arena {
public:
  explicit Arena(Device &On);

  /// With \p IsOnHost, the host has memory at the same addresses.
  Error allocate(uint64_t Bytes, bool IsOnHost, Word &Address);
  void release(Word Address);

  Word base() const { return Base; }
  Word memory() const { return Storage.memory(); }
  Location at(Word Address) const { return Storage.at(Address - Base); }
  uint64_t freeBytes() const { return Limit - InUse; }

  struct Block {
    uint64_t Bytes;
    bool IsOnHost;
  };
  /// The block that holds \p Address, and its start; or null.
  const std::pair<const Word, Block> *find(Word Address) const;

private:
  Error grow(uint64_t Needed);
  void addGap(Word Address, uint64_t Bytes);

  Device &On;
  Word Base = 0;
  uint64_t Limit, Size = 0, InUse = 0;
  Buffer Storage;
  std::map<Word, Block> Blocks;
  std::map<Word, uint64_t> Gaps; ///< Up to the limit.
};

} // namespace offload::rt::cudart

#endif // OFFLOAD_RUNTIME_CUDART_ARENA_H
