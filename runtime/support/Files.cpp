//===- Files.cpp - Reading and replacing small files ----------------------===//

#include "support/Files.h"

#include "support/Arithmetic.h"
#include "support/Text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <tuple>
#include <unistd.h>

namespace fs = std::filesystem;

namespace offload::rt {

std::optional<std::string> readFile(const std::string &Path) {
  FILE *File = std::fopen(Path.c_str(), "rbe");
  if (!File)
    return std::nullopt;
  std::string Contents;
  std::array<char, 4096> Block;
  while (!std::feof(File) && !std::ferror(File))
    Contents.append(Block.data(),
                    std::fread(Block.data(), 1, Block.size(), File));
  std::fclose(File);
  return Contents;
}

static Error cannotWrite(const std::string &Path) {
  return {Reason::FileError,
          "cannot write " + Path + ": " + std::strerror(errno)};
}

Error writeFile(const std::string &Path, std::string_view Contents) {
  FILE *File = std::fopen(Path.c_str(), "wbe");
  if (!File)
    return cannotWrite(Path);
  size_t Written = std::fwrite(Contents.data(), 1, Contents.size(), File);
  if (std::fclose(File) || Written != Contents.size())
    return cannotWrite(Path);
  return {};
}

static std::string checksum(std::string_view Contents) {
  return format("%016" PRIx64, Hasher().add(Contents).value());
}

Error writeSealed(const std::string &Path, std::string_view Format,
                  std::string_view Contents) {
  std::error_code Ignored; // The write says what is wrong.
  fs::create_directories(fs::path(Path).parent_path(), Ignored);
  std::string Draft = format("%s.%d.tmp", Path.c_str(), int(gettid()));
  std::string Sealed(Format);
  Sealed.append(" ").append(checksum(Contents)).append("\n").append(Contents);
  Error Failed = writeFile(Draft, Sealed);
  if (!Failed && std::rename(Draft.c_str(), Path.c_str()))
    Failed = cannotWrite(Path);
  if (Failed)
    std::remove(Draft.c_str());
  return Failed;
}

Error readSealed(const std::string &Path, std::string_view Format,
                 std::string &Contents) {
  Contents.clear();
  std::optional<std::string> File = readFile(Path);
  if (!File)
    return {};
  size_t Break = File->find('\n');
  std::string_view Header = std::string_view(*File).substr(0, Break);
  size_t Space = Header.rfind(' ');
  if (Break == std::string::npos || Space == std::string::npos ||
      Header.substr(Space + 1) != checksum(File->substr(Break + 1)))
    return {Reason::FileError, Path + " is damaged and will be replaced"};
  if (Header.substr(0, Space) == Format)
    Contents = File->substr(Break + 1);
  return {};
}

/// Sixteen hexadecimal digits, and perhaps the suffix of a draft.
static bool isHashName(std::string_view Name) {
  uint64_t Hash;
  return Name.size() >= 16 && parse(Name.substr(0, 16), Hash, 16) &&
         (Name.size() == 16 || Name.substr(Name.size() - 4) == ".tmp");
}

size_t pruneFolder(const std::string &Folder, size_t MaxFiles,
                   uint64_t MaxBytes) {
  // Another process may be pruning too, so any file may vanish.
  std::error_code Code;
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> Files;
  for (fs::directory_iterator It(Folder, Code), End; It != End;
       It.increment(Code))
    if (uint64_t Size = It->file_size(Code);
        !Code && isHashName(It->path().filename().string()))
      Files.emplace_back(It->last_write_time(Code), Size, It->path());
  std::sort(Files.rbegin(), Files.rend());
  uint64_t Bytes = 0;
  size_t Count = 0, Removed = 0;
  for (const auto &[Time, Size, Path] : Files) {
    Bytes += Size;
    if (++Count > MaxFiles || Bytes > MaxBytes)
      Removed += fs::remove(Path, Code);
  }
  return Removed;
}

} // namespace offload::rt
