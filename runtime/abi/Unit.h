//===- Unit.h - Records for a unit and for one call of it -----------------===//

#ifndef OFFLOAD_RUNTIME_ABI_UNIT_H
#define OFFLOAD_RUNTIME_ABI_UNIT_H

#include "abi/Kernel.h"

namespace offload::abi {

/// One attempt at a unit. The runtime's.
struct Attempt;

/// Launches a unit's kernels in order. It has no other effect, so it may be
/// called again.
using DriverFunction = void (*)(Attempt *, const Word *Parameters);

enum UnitFlags : Word {
  UnitFallible = 1 << 0, ///< Kernels may raise a Failure.
  /// The caller can run the loops inside as units of their own; see RunInner.
  UnitHasInner = 1 << 1,
  UnitUsesDouble = 1 << 2,
  UnitUsesFloat = 1 << 3,
  UnitUsesAtomics64 = 1 << 4,
  UnitStrictFp = 1 << 5,
  /// Its host entries honour Buffer and Origin, as a device's do. The runtime
  /// can then give them copies of the written arrays, which is the only way to
  /// undo an attempt without storing to bytes that another thread owns.
  UnitHostRelocates = 1 << 6,
  /// Its kernels walk across the rows that the serial loops walk along, as a
  /// wavefront does, which costs a host thread several times as much.
  UnitScattered = 1 << 7,
  /// The program's build flags leave it open whether denormals are flushed.
  UnitIgnoresDenormals = 1 << 8,
  /// No unit, not even this one again, can run between it and the end of its
  /// region. Its results can then start for the host while it is running.
  UnitEndsRegion = 1 << 9,
  /// The last word of its state is the first iteration to leave the loop.
  UnitSearches = 1 << 10,
  /// With UnitFallible: its checks are a small part of its kernels' work.
  UnitChecksLightly = 1 << 11,
  /// Another version of the same code follows. If this one fails, the outcome
  /// is RunInner, and nothing is recorded.
  UnitIsOptional = 1 << 16,
  /// With UnitIsOptional: it also gives way wherever it would not run on a GPU.
  UnitNeedsGpu = 1 << 17,
};

/// The size in bytes of each record, as the compiler laid it out.
struct RecordSizes {
  Word Unit;
  Word Array;
  Word SpanInfo;
  Word Kernel;
  Word Field;
  Word Image;
  Word Call;
  Word Variant;
};

/// A loop nest that has been compiled into kernels.
struct Unit {
  Word Version;
  const char *File;
  Word Line;
  Word Hash; ///< Of the kernels' code.
  Word Flags;
  Word NumArrays;
  const Array *Arrays;
  Word NumSpans;
  const SpanInfo *Spans;
  Word NumKernels;
  const Kernel *Kernels;
  DriverFunction Driver;
  /// The images of version 1. Later versions leave these five zero.
  const char *Ptx;
  const void *Spirv;
  Word SpirvBytes;
  const void *TiledSpirv;
  Word TiledSpirvBytes;
  void *State; ///< The runtime's; starts null.

  // Version 1 ends here.
  RecordSizes Sizes;
  Word NumFields; ///< For OFFLOAD_VERIFY.
  const Field *Fields;
  Word NumImages; ///< Host threads need none; see Kernel::Host.
  const Image *Images;
};

/// One execution of a unit, whose guard holds.
struct Call {
  const Word *Bases; ///< For each array; zero for one reached through pointers.
  const Span *Spans;
  const Word *Parameters;
  /// Receives the result of the unit's one launch with states, if it has one.
  /// Left alone if the driver launches none.
  void *Result;
  Word Work;     ///< Roughly, the instructions that the serial loops execute.
  Word Items;    ///< Roughly, the parallel iterations of the widest launch.
  Word Launches; ///< Roughly.
};

enum Outcome : Word {
  /// Nothing happened, the reason is recorded, and everything that the loops
  /// touch is current on the host and stale elsewhere.
  RunSerial,
  RunDone,
  /// Nothing happened, and the reason is recorded. Only with UnitHasInner: for
  /// FailConflict, FailRarePath and overlapping arrays.
  RunInner,
  /// As RunSerial, but the device's results are kept aside: call
  /// __offload_verify after the loops.
  RunVerify,
};

/// The sizes that these headers give the records.
constexpr RecordSizes CurrentSizes = {
    sizeof(Unit),  sizeof(Array), sizeof(SpanInfo), sizeof(Kernel),
    sizeof(Field), sizeof(Image), sizeof(Call),     sizeof(Variant)};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_UNIT_H
