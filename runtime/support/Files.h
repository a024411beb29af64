//===- Files.h - Reading and replacing small files ------------------------===//
//
// Reads and writes whole files, for the report, the history and the cache.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_FILES_H
#define OFFLOAD_RUNTIME_SUPPORT_FILES_H

#include "support/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace offload::rt {

std::optional<std::string> readFile(const std::string &Path);

/// Writes through \p Path, which may be a pipe or a terminal.
Error writeFile(const std::string &Path, std::string_view Contents);

/// Replaces \p Path in one step, creating its folder. The contents get a
/// header that readSealed checks, so no reader sees part of a file.
Error writeSealed(const std::string &Path, std::string_view Format,
                  std::string_view Contents);

/// Leaves \p Contents empty if the file is missing or of another format, and
/// fails if it is damaged.
Error readSealed(const std::string &Path, std::string_view Format,
                 std::string &Contents);

/// Removes the oldest files of \p Folder until both limits hold, and returns
/// how many. Only files named by a hash count: the others are not ours.
size_t pruneFolder(const std::string &Folder, size_t MaxFiles,
                   uint64_t MaxBytes);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_FILES_H
