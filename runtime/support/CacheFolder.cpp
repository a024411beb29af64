//===- CacheFolder.cpp - A folder of files under OFFLOAD_CACHE_DIR --------===//

#include "support/CacheFolder.h"

#include "support/Diagnostics.h"
#include "support/Files.h"
#include "support/Text.h"

#include <atomic>
#include <cinttypes>

namespace offload::rt {

static void warnOnce(const Error &Trouble) {
  static std::atomic<bool> Warned;
  if (Trouble && !Warned.exchange(true))
    diagnose({Reason::FileError, "warning: " + Trouble.message()});
}

std::string CacheFolder::pathOf(uint64_t Hash) const {
  return Path + format("/%016" PRIx64, Hash);
}

std::string CacheFolder::read(uint64_t Hash, bool WarnIfDamaged) const {
  std::string Contents;
  if (Path.empty())
    return Contents;
  if (Error Damage = readSealed(pathOf(Hash), Format, Contents); WarnIfDamaged)
    warnOnce(Damage);
  return Contents;
}

void CacheFolder::write(uint64_t Hash, const std::string &Contents) const {
  if (!Path.empty())
    warnOnce(writeSealed(pathOf(Hash), Format, Contents));
}

uint64_t CacheFolder::prune(size_t MostFiles, uint64_t MostBytes) const {
  return Path.empty() ? 0 : pruneFolder(Path, MostFiles, MostBytes);
}

} // namespace offload::rt
