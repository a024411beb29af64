//===- Image.h - Compiled code for one kind of device ---------------------===//
//
// A unit carries its kernels once for each device target, as text or a binary
// that a driver loads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_IMAGE_H
#define OFFLOAD_RUNTIME_ABI_IMAGE_H

#include "abi/Version.h"

namespace offload::abi {

enum ImageFlags : Word {
  /// It lacks the entries with work-groups of a fixed size, because a driver
  /// may take seconds to
  /// compile one even if it never runs. Another image for the same target may
  /// have them.
  ImageUntiled = 1 << 0,
};

struct Image {
  /// As in -offload-targets, such as "ptx". A device takes the images whose
  /// target equals its DeviceInfo::Target.
  const char *Target;
  Word Flags;
  const void *Bytes; ///< Followed by a NUL, which Size does not count.
  Word Size;
};

/// An entry on host threads. It is called once for each Part in [0, Parts), in
/// any order and concurrently; for entries that number their threads, Part is
/// the thread and Parts their count.
using HostEntry = void (*)(const Word *Arguments, Word Part, Word Parts);

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_IMAGE_H
