//===- BinaryCache.cpp - Images that a driver has compiled before ---------===//

#include "device/BinaryCache.h"

#include "support/Arithmetic.h"
#include "support/CacheFolder.h"
#include "support/Settings.h"

namespace offload::rt {

static CacheFolder binaries() {
  return {settings().CacheDir, "kernels", "offload-binary 1"};
}

std::string recallBinary(uint64_t Hash) { return binaries().read(Hash); }

void rememberBinary(uint64_t Hash, const std::string &Binary) {
  binaries().write(Hash, Binary);
  binaries().prune(/*MostFiles=*/1024, 256 * MiB);
}

uint64_t clearBinaries() { return binaries().prune(0, 0); }

} // namespace offload::rt
