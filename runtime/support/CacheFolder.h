//===- CacheFolder.h - A folder of files under OFFLOAD_CACHE_DIR ----------===//
//
// The files under OFFLOAD_CACHE_DIR, which several processes may share.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_CACHEFOLDER_H
#define OFFLOAD_RUNTIME_SUPPORT_CACHEFOLDER_H

#include "support/Error.h"

#include <cstdint>

namespace offload::rt {

/// Files that are named by a hash, and that other processes share. Trouble with
/// them is one warning at most, and never an error.
class CacheFolder {
public:
  /// \p Format is the first line of each file. With an empty \p Root, the
  /// folder is always empty.
  CacheFolder(const std::string &Root, const char *Name, const char *Format)
      : Path(Root.empty() ? "" : Root + "/" + Name), Format(Format) {}

  const std::string &path() const { return Path; }

  /// Empty if the file is missing or damaged.
  std::string read(uint64_t Hash, bool WarnIfDamaged = true) const;
  void write(uint64_t Hash, const std::string &Contents) const;

  /// Removes the oldest files until the rest are within both limits. Returns
  /// how many it removed.
  uint64_t prune(size_t MostFiles, uint64_t MostBytes) const;

private:
  std::string pathOf(uint64_t Hash) const;

  std::string Path;
  const char *Format;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_CACHEFOLDER_H
