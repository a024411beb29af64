//===- Kernel.h - Records for kernels, and how they are called ------------===//

#ifndef OFFLOAD_RUNTIME_ABI_KERNEL_H
#define OFFLOAD_RUNTIME_ABI_KERNEL_H

#include "abi/Arguments.h"
#include "abi/Image.h"

namespace offload::abi {

enum Failure : uint32_t {
  FailMiss = 1 << 0,     ///< An address outside an array's window.
  FailRarePath = 1 << 1, ///< An assert, throw, printf or early return.
  FailConflict = 1 << 2, ///< Two iterations touched one element.
  FailValue = 1 << 3,    ///< A float that needs the serial loop, such as NaN.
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

/// The entry points of a kernel, beside its Variants. Arguments.h says what
/// they take. Except for EntryTiled, no entry's result depends on its
/// work-group size, and surplus threads are harmless.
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
  /// Only in kernels without Variants. Does what Main does, in work-groups of
  /// exactly Group[0] x Group[1] x 1 threads.
  EntryTiled,
  NumEntries
};

constexpr Word Fanout = 64;

/// In a variant of a KernelFolds kernel that has work-groups, each has
/// FoldGroup threads, and Control::Threads of all take part. Group G leaves its
/// state at Out + G * StateBytes, and the result goes to In. Control::Count is
/// one of these.
enum FoldPhase : Word {
  /// Runs the loop. The last group to finish makes the result, if it can tell:
  /// in PTX, or if it is the only one.
  FoldRun,
  /// Makes the result otherwise, in one work-group.
  FoldFinish,
  /// Before a scan with several groups: finds what each group's part adds. A
  /// scan has 2 * groups + 1 states.
  FoldCount,
};
constexpr Word FoldGroup = 256;
constexpr Word ScanRun = 4; ///< Consecutive iterations for each thread.

/// What one thread spends on one tile.
struct Effort {
  Word Once;
  Word PerStrip;
};

constexpr Word SlotsPerCycle = 128;

/// How a variant covers a launch, and what that costs; see Cost.h.
struct Shape {
  /// The threads of a work-group. Zero if any number will do.
  Word Group[2];
  /// How much of the first two extents a work-group takes at once; or a thread,
  /// if Group is zero.
  Word Tile[2];
  Word Strip;
  /// Group[0] and Strip may be doubled together, at most this often.
  Word Doublings;
  Effort Issue;   ///< In slots of a compute unit.
  Effort Latency; ///< In cycles.
};

constexpr Word LeastTrips = 16; ///< See Variant::ScratchPerTrip.

/// One way to do what EntryMain does, on devices or on host threads.
/// Work-groups stride over the tiles, so their number is free.
struct Variant {
  const char *Label; ///< For traces and for OFFLOAD_VARIANT.
  const char *Name;  ///< In the images; or null.
  HostEntry Host;    ///< Or null.
  Shape Form;
  /// If not zero, it takes no replicas, and cannot run if the window of an
  /// accumulated array is larger than this.
  Word BinBytes;
  /// On host threads: each part needs this much memory for each trip of the
  /// innermost loop, and for at least LeastTrips. It starts at address
  /// Control::In + Part * Control::Out.
  Word ScratchPerTrip;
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
  KernelTakesSizes = 1 << 4, ///< Its arrays have an Argument::Bytes.
  KernelHasTrips = 1 << 5,   ///< See DriverWords::HasTrips.
};

struct Kernel {
  const char *Names[NumEntries]; ///< In the images; null for a missing entry.
  HostEntry Host[NumEntries];    ///< All null without the cpu target.
  Word Flags;
  Word Arrays;     ///< Bit I: the kernel takes array I.
  Word NumWords;   ///< What the driver function passes.
  Word Rank;       ///< Extents in use, 0 to 3; the last of them is outermost.
  Word StateBytes; ///< A multiple of eight; zero if Main writes no state.
  /// The next three are zero if there are Variants. If nonzero, a thread of
  /// Main best takes this much of that extent.
  Word Block[2];
  /// Zero without EntryTiled. One group covers Tile[0] x Tile[1] x 1 of the
  /// extents, Tile[2] iterations of a loop at a time. It implies
  /// KernelTakesSizes and KernelHasTrips.
  Word Group[2];
  Word Tile[3];
  SliceFunction Slice; ///< Null if the launch cannot be split.
  Word ExactSlices;    ///< Bit I: span I of a slice is exact.
  Word Line;

  // Version 1 ends here.
  Word NumVariants;
  const Variant *Variants;
  /// If TripBytes is not zero, the length of the innermost loop depends on
  /// data. Each trip then takes that many new bytes of this array's window.
  Word TripArray;
  Word TripBytes;
};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_KERNEL_H
