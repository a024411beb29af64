//===- Variants.h - Choosing among the variants of a kernel ---------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_VARIANTS_H
#define OFFLOAD_RUNTIME_LAUNCH_VARIANTS_H

#include "abi/Kernel.h"
#include "device/Device.h"

namespace offload::rt {

/// Those of a kernel, in order. A kernel that lists none has its EntryMain and
/// its EntryTiled.
class Variants {
public:
  explicit Variants(const abi::Kernel &Kernel);
  Variants(const Variants &) = delete;
  Variants &operator=(const Variants &) = delete;

  const abi::Variant *begin() const { return First; }
  const abi::Variant *end() const { return First + Count; }

private:
  const abi::Variant *First;
  size_t Count;
  abi::Variant Implied[2];
};

/// Whether the kernel's arrays have an abi::Argument::Bytes.
inline bool takesSizes(const abi::Kernel &Kernel) {
  return Kernel.Group[0] || Kernel.Flags & abi::KernelTakesSizes;
}

inline bool hasTrips(const abi::Kernel &Kernel) {
  return Kernel.Group[0] || Kernel.Flags & abi::KernelHasTrips;
}

/// The memory that each host thread needs.
inline Word scratchOf(const abi::Variant &Of, Word Trips) {
  return saturatingMultiply(Of.ScratchPerTrip,
                            std::max(Trips, abi::LeastTrips));
}

/// What a choice depends on. None of it is measured, so that sums round the
/// same way in every run.
struct LaunchSize {
  Extents Sizes;
  Word Trips;
  Word BinBytes;    ///< Of the largest accumulated array.
  Word MostScratch; ///< That a host thread may take.
  Word MostThreads; ///< In a scan: that private arrays have room for.
};

struct ChosenVariant {
  abi::Variant Of;
  Function Entry;
  Extents Group; ///< The threads of a work-group, if the variant fixes them.
};

/// The cheapest variant that the device can run. \p Entries are the device's,
/// one for each; host threads need none.
ChosenVariant chooseVariant(const abi::Kernel &Kernel, const Function *Entries,
                            const DeviceInfo &Info, const LaunchSize &Launch);

/// The largest tile of any variant, on one of the first two axes.
Word largestTile(const abi::Kernel &Kernel, size_t Axis);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_VARIANTS_H
