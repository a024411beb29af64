//===- BinaryCache.h - Images that a driver has compiled before -----------===//
//
// Keeps what a driver has compiled in the cache folder, for later runs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_DEVICE_BINARYCACHE_H
#define OFFLOAD_RUNTIME_DEVICE_BINARYCACHE_H

#include <cstdint>
#include <string>

namespace offload::rt {

/// Empty if there is none.
std::string recallBinary(uint64_t Hash);
void rememberBinary(uint64_t Hash, const std::string &Binary);

/// Returns how many files it removed.
uint64_t clearBinaries();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_DEVICE_BINARYCACHE_H
