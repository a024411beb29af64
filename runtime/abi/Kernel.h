//===- Kernel.h - Records for kernels, and how they are called ------------===//

#ifndef OFFLOAD_RUNTIME_ABI_KERNEL_H
#define OFFLOAD_RUNTIME_ABI_KERNEL_H

#include "abi/Arrays.h"
#include "abi/Image.h"

namespace offload::abi {

enum Failure : uint32_t {
  FailMiss = 1 << 0,     ///< An address outside an array's window.
  FailRarePath = 1 << 1, ///< An assert, throw, printf or early return.
  FailConflict = 1 << 2, ///< Two iterations touched one element.
  FailValue = 1 << 3,    ///< A value that needs the serial order, such as NaN.
};

/// The start of the work buffer of a UnitFallible unit, zeroed before each
/// attempt. One Miss for each of the unit's arrays follows it.
struct Status {
  uint32_t Failures;
  uint32_t Launch; ///< The launch that failed; later ones return at once.
  Word Unused;
};

/// Both halves only grow, so zero means that nothing was missed.
struct Miss {
  Word NotBegin; ///< The complement of the lowest address missed.
  Word End;
};

/// The entry points of a kernel. All take the same eight-byte arguments:
///
///  1. for each array of the kernel, in order: Buffer, Origin; then, if the
///     kernel has a Group, how many bytes of Buffer can be read; then, if the
///     array has any of WindowFlags, its window's Begin and Size (the hull of
///     its spans and of what was missed); then, if it has any of AuxFlags, the
///     Aux buffer, Replicas (zero unless ArrayAccumulated), and the bytes from
///     one slice of Aux to the next, a multiple of 64;
///  2. the work buffer;
///  3. the Control words;
///  4. the words that the driver function passed to __offload_launch.
///
/// Origin is a multiple of 256. A buffer that is not needed may be any valid
/// one. On host threads an array's Buffer and Origin are ignored, unless the
/// unit has UnitHostRelocates.
///
/// Except for EntryTiled, no entry's result depends on its work-group size, and
/// surplus threads are harmless.
enum Entry : Word {
  /// Without KernelFolds: a grid of any size, whose threads stride over the
  /// launch's extents. With it: one dimension, exactly Control::Threads threads
  /// take part, and thread T writes a state at Out + T * StateBytes; in a scan
  /// it first reads its starting state there.
  EntryMain,
  /// Thread T folds states [T * Fanout, (T + 1) * Fanout) of the Count at In
  /// into state T at Out. Repeated until one is left: the launch's result.
  EntryCombine,
  /// Scans only, before Main: like Main, but only computes the states.
  EntryCount,
  /// Like Combine, for Count's states. Every level is kept.
  EntrySum,
  /// Run for each level of Sum, from the top down, with that level's In, Out
  /// and Count. Replaces each state at In by what precedes it. The top level,
  /// which is run even for a single thread, is the one with Count <= Fanout.
  EntrySpread,
  /// After Main: folds the replicas of every accumulated array into it. A grid
  /// of any size in one dimension; one thread for each Granule is natural.
  /// Arrays with ArrayScanned are merged before Main, with Control::Count one.
  EntryMerge,
  /// Does what Main does, in work-groups of exactly Group[0] x Group[1] x 1
  /// threads. They stride over the tiles, so their number is free.
  EntryTiled,
  NumEntries
};

constexpr Word WindowFlags =
    ArrayChecked | ArrayPrivate | ArrayAccumulated | ArrayClaimed;
constexpr Word AuxFlags = ArrayPrivate | ArrayAccumulated | ArrayClaimed;
constexpr Word Fanout = 64;

struct Control {
  Word Launch; ///< Counts an attempt's launches from one, if UnitFallible.
  Word First;  ///< [First, Last) of the outermost extent: all of it, unless the
  Word Last;   ///< launch is split. Results are combined in that order.
  Word Threads;
  Word In; ///< Byte offsets in the work buffer, multiples of eight.
  Word Out;
  Word Count;
};

/// Fills in the unit's spans for outermost extent [First, Last) of one launch;
/// those that the launch does not touch come out empty. Such a span is exact
/// only if its bit in Kernel::ExactSlices is set, and needs its old contents
/// unless it is an exact write. Returns zero on overflow.
using SliceFunction = Word (*)(const Word *Words, Word First, Word Last,
                               Span *Spans);

enum KernelFlags : Word {
  KernelFolds = 1 << 0,  ///< Has states or Aux buffers; see EntryMain.
  KernelUneven = 1 << 1, ///< Iterations differ in cost.
  /// EntryTiled is only better where Main's threads would not fill the device.
  KernelTiledIfNarrow = 1 << 2,
  /// The unit's only kernel, whose states last over all its launches and are
  /// combined once. In Main, the first Control::Count threads have one already.
  KernelResumes = 1 << 3,
};

struct Kernel {
  const char *Names[NumEntries]; ///< In the images; null for a missing entry.
  HostEntry Host[NumEntries];    ///< All null without the cpu target.
  Word Flags;
  Word Arrays;     ///< Bit I: the kernel takes array I.
  Word NumWords;   ///< What the driver function passes.
  Word Rank;       ///< Extents in use, 0 to 3; the last of them is outermost.
  Word StateBytes; ///< A multiple of eight; zero if Main writes no state.
  /// If nonzero, a thread of Main best takes this much of that extent.
  Word Block[2];
  /// Zero without EntryTiled. One group covers Tile[0] x Tile[1] x 1 of the
  /// extents, Tile[2] iterations of a loop at a time. The driver function's
  /// last word is the length of that loop.
  Word Group[2];
  Word Tile[3];
  SliceFunction Slice; ///< Null if the launch cannot be split.
  Word ExactSlices;    ///< Bit I: span I of a slice is exact.
  Word Line;
};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_KERNEL_H
