//===- Abi.h - What compiled programs and the runtime agree on ------------===//
//
// The only part of the runtime that the plugin knows. Objects compiled against
// a released version keep working: records only grow at their end, under a new
// AbiVersion, and entry points are never removed.
//
// Every field is eight bytes wide, so the plugin emits and addresses a record
// as an array of words. All addresses are the host's, in kernels too: a kernel
// reaches host address A of an array at Buffer + (A - Origin).
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_ABI_H
#define OFFLOAD_RUNTIME_API_ABI_H

#include <cstdint>

namespace offload::abi {

using Word = uint64_t;

constexpr Word AbiVersion = 2;

/// A place in the user's source. Writable, like every record with a State.
struct Site {
  const char *File;
  Word Line;
  const char *Reason; ///< Why the loop here is serial; null for other sites.
  void *State;        ///< The runtime's; starts null.
};

/// One enter_gpu() in the source.
struct Region {
  Word Version;
  const char *File;
  Word Line;
  const char *Function;
  void *State;
};

/// A loop that stays on the host and has units inside it.
struct HostLoop {
  Site *Where; ///< Its reason is null if the loop stands by for a unit.
  Word Habit;  ///< The runtime's; starts zero.
};

/// One execution of a HostLoop, on the stack. The loop has a copy without
/// units, which runs instead while they are too small to be worth a try:
///
///   for (Pace.Iterations = 0; ...; ++Pace.Iterations)
///     if (Pace.IsDue && (Stretch = __offload_pace(Frame, &Pace)))
///       run Stretch iterations of the copy;
///     else
///       run one iteration with its units;
struct Pace {
  HostLoop *Loop;
  Pace *Outer; ///< Of the host loop around it in the same function, or null.
  Word Trips;  ///< At most; zero if unknown.
  /// Nonzero until each unit whose size is not fixed has been reached.
  Word Untried;
  Word Iterations;
  Word IsDue;      ///< Starts zero.
  Word Private[8]; ///< The runtime's; start zero.
};

/// One execution of a region, on the stack of the function that holds it.
///
/// Compiled code flushes before every call whose effects it does not know and
/// in every landing pad. So when a region starts, or a frame is abandoned by
/// longjmp or an exception, no frame of this thread holds anything on a device.
/// A flushed frame may be used again.
struct Frame {
  /// Nonzero while host memory may be stale or mirrored on a device. While it
  /// is zero, compiled code may skip every call of the coherence group below.
  Word Resident;
  Word Private[5]; ///< The runtime's; __offload_enter initialises the frame.
  /// Since version 2: before it tries a unit, compiled code stores the pace of
  /// the innermost host loop here, or null.
  Pace *Driver;
  /// Since version 2: compiled code stores zero here before anything that may
  /// unmap or protect memory.
  Word KnowsPages;
};

enum AccessMode : Word { ModeRead = 1, ModeWrite = 2 };

/// Host addresses [Begin, Begin + Size).
struct Window {
  Word Begin;
  Word Size;
};

//===----------------------------------------------------------------------===//
// A unit's data
//===----------------------------------------------------------------------===//

enum ArrayFlags : Word {
  ArrayRead = 1 << 0,
  ArrayWritten = 1 << 1,
  /// Some subscripts depend on data, so the spans do not cover them. Kernels
  /// compare such addresses with the array's window; on a miss they widen the
  /// array's Miss record, raise FailMiss and leave the iteration. The runtime
  /// undoes the attempt, widens the window and tries again. The whole window
  /// counts as possibly read and, if ArrayWritten, possibly written.
  ArrayChecked = 1 << 2,
  /// Each iteration has its own copy: Aux holds a slice for each thread. The
  /// last iteration works on the array itself.
  ArrayPrivate = 1 << 3,
  /// With ArrayPrivate: it exists only in Aux (a local vector or VLA). Its one
  /// span gives its size, and its base is zero.
  ArrayTemporary = 1 << 4,
  /// Only ever updated by one commutative operation. Aux holds Replicas slices
  /// filled with Identity, which the Merge entry folds into the array. With no
  /// replicas, kernels update the array itself atomically. On host threads,
  /// Replicas is either zero or Threads. Elsewhere work-groups share slices,
  /// unless Replicas equals Threads.
  ArrayAccumulated = 1 << 5,
  /// With ArrayAccumulated: rounding must repeat, so Replicas equals Threads.
  ArrayOrdered = 1 << 6,
  /// Iterations claim the elements that they touch, and raise FailConflict on
  /// meeting another's. Aux holds four bytes for each Granule of the window,
  /// rounded up, zeroed before each launch.
  ArrayClaimed = 1 << 7,
  /// A value that the host read or will store for the unit; no kernel sees it.
  /// It only takes part in the overlap test.
  ArrayCell = 1 << 8,
};

/// Four bits of Array::Flags, from this one up, hold the logarithm of an
/// alignment. A device's accesses to the array are aligned if its base, or each
/// of its row pointers, is a multiple of that.
constexpr Word ArrayAlignShift = 16;

constexpr Word alignmentOf(Word ArrayFlags) {
  return Word(1) << (ArrayFlags >> ArrayAlignShift & 15);
}

enum ElementKind : Word { Bytes, Int16, Int32, Int64, Float32, Float64 };

/// All accesses through one base pointer. A written array must not overlap any
/// other, unless MayEqual allows it.
struct Array {
  const char *Name;
  Word Flags;
  Word Element;  ///< An ElementKind, for OFFLOAD_VERIFY.
  Word Granule;  ///< Bytes; for ArrayClaimed and ArrayAccumulated.
  Word Identity; ///< An eight-byte fill pattern; for ArrayAccumulated.
  /// Bit I: the plan also holds if array I has exactly the same base. Set in
  /// both arrays.
  Word MayEqual;
};

enum SpanFlags : Word {
  SpanRead = 1 << 0,  ///< The unit may need what the span held before.
  SpanWrite = 1 << 1, ///< The unit may store to it.
  /// If the unit succeeds, it has accessed every byte of the span; for a write,
  /// stored to it. Without this flag a span may run off its allocation, and
  /// only the bytes that changed may be stored to the host.
  SpanExact = 1 << 2,
  /// Kernels may touch more of it than the serial code, so it may be
  /// unreadable. SpanExact still holds for what is written.
  SpanSpeculative = 1 << 3,
};

constexpr Word NoTable = ~Word(0);

/// The constant half of a span. A span with neither SpanRead nor SpanWrite is
/// read only after the unit has written it.
struct SpanInfo {
  Word Array;
  Word Flags;
  /// For `rows[i][j]`: the earlier span that holds the row pointers, each run
  /// of it being one or more whole pointers. This span then stands once for
  /// each pointer, which takes the place of the array's base. If the array is
  /// written, rows reached through different table entries must not overlap.
  Word Table;
};

/// Count[1] x Count[0] runs of Width bytes. Run (J, I) starts at
/// base + Offset + J * Stride[1] + I * Stride[0]. Strides may be negative, zero
/// or under Width. Empty unless Width and both counts are positive.
struct Span {
  int64_t Offset;
  int64_t Width;
  int64_t Stride[2];
  int64_t Count[2];
};

//===----------------------------------------------------------------------===//
// A unit's kernels
//===----------------------------------------------------------------------===//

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

/// An entry on host threads. It is called once for each Part in [0, Parts), in
/// any order and concurrently; for entries that number their threads, Part is
/// the thread and Parts their count.
using HostEntry = void (*)(const Word *Arguments, Word Part, Word Parts);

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
};

constexpr Word MaxArrays = 64;

/// Floating-point numbers in an array whose Element is Bytes, as in an array of
/// structs: one at each address base + Offset + K * Period.
struct Field {
  Word Array;
  Word Element;
  Word Offset;
  Word Period; ///< Zero if there is only one.
};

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
  const char *Ptx;   ///< Ends with a NUL; null if missing.
  const void *Spirv; ///< Without any EntryTiled; null if missing.
  Word SpirvBytes;
  /// With them. A driver may take seconds to compile one, even if it is unused.
  const void *TiledSpirv;
  Word TiledSpirvBytes;
  void *State;
  Word NumFields; ///< Since version 2, for OFFLOAD_VERIFY.
  const Field *Fields;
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

/// What else than the function itself decides which code a library call runs.
enum LibraryUse : Word {
  UsesNothing,
  UsesHeap,   ///< operator new: malloc and the new_handler.
  UsesFile,   ///< A FILE; stdout if none is given.
  UsesStream, ///< A std::ostream.
};

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void __offload_enter(Frame *, Region *);
void __offload_exit(Frame *);

/// Records one run of a loop that the compiler left serial.
void __offload_serial_loop(Frame *, Site *);

/// See Pace. Returns how many iterations the loop's copy should run.
Word __offload_pace(Frame *, Pace *);

/// Nonzero once the process has mapped a range. From then on, a call of unknown
/// code may leave data on a device, and is followed by __offload_resume.
extern Word __offload_has_mapped;

/// Updates Frame::Resident. With Flush, writes everything back first.
void __offload_resume(Frame *, Word Flush, Site *);

/// Whether a function with one of libm's names is the user's own.
Word __offload_is_replaced(const void *Function);

/// \name Coherence
/// @{

/// Writes everything back and forgets it.
void __offload_flush(Frame *, Site *);

/// Makes the bytes current on the host; with ModeWrite, also stale elsewhere.
/// The range may exceed what is accessed, and need not be valid memory.
void __offload_acquire(Frame *, const void *, Word Bytes, Word Mode, Site *);

/// The same for one access in a loop. Returns as wide a window around it as
/// needs no further call in that mode, until the next unit, copy or fill.
Window __offload_acquire_window(Frame *, const void *, Word Bytes, Word Mode,
                                Site *);

/// The same for reading a C string.
void __offload_acquire_string(Frame *, const char *, Site *);

/// The bytes were just allocated, or are about to die: drops any device copy.
void __offload_forget(Frame *, const void *, Word Bytes);

/// Like __offload_forget, for a block of unknown size that is about to be
/// passed to Deallocator: free, or an operator delete. With Keep set, as for
/// realloc, it is written back first.
void __offload_release(Frame *, void *, const void *Deallocator, Word Keep,
                       Site *);

/// Before a call whose effects are known by its name: flushes if it may run the
/// user's code. Function is null if the compiler has seen its body.
void __offload_library_call(Frame *, const void *Function, Word Use,
                            void *Stream, Site *);

/// memmove and memset, done where the data is.
void __offload_copy(Frame *, void *To, const void *From, Word Bytes, Site *);
void __offload_fill(Frame *, void *To, Word Byte, Word Bytes, Site *);
/// @}

/// \name Units
/// @{

/// Reads up to eight current bytes that the serial code might never read.
/// Returns zero, instead of faulting, if they are unreadable.
Word __offload_peek(Frame *, void *To, const void *From, Word Bytes, Site *);

/// A quick look before the guard. Zero means the same as RunSerial.
Word __offload_consider(Frame *, Unit *, Word Work);

/// The guard failed. Has the effect of RunSerial.
void __offload_decline(Frame *, Unit *, const char *Reason);

/// The guard failed. Has the effect of RunInner.
void __offload_decline_outer(Frame *, Unit *, const char *Reason);

/// Whether a floating-point exception would raise a signal.
Word __offload_traps();

Outcome __offload_run(Frame *, Unit *, const Call *);

/// For driver functions. Unused extents are one; if any is not positive,
/// nothing is launched. Returns zero if the driver function should return.
Word __offload_launch(Attempt *, Word Kernel, const int64_t Extents[3],
                      const Word *Words);

/// For driver functions: a loop is about to run on one device thread.
void __offload_serial_launch(Attempt *, Site *);

/// After RunVerify: the device found Value for the scalar that the serial loop
/// keeps at Address. A sum that it reordered has up to Terms terms.
void __offload_expect(Frame *, const char *Name, const void *Address,
                      Word Value, Word Element, Word Terms);

/// Looks at those scalars. The serial loop calls it before each exit test.
void __offload_sample(Frame *);

void __offload_verify(Frame *);
/// @}

/// \name Explicit control
/// The plugin sends the calls of offload.h here, with their source position.
/// Inside a region it flushes first.
/// @{
void __offload_map(const void *, Word Bytes, int Kind, Site *);
void __offload_unmap(const void *, Site *);
void __offload_update_host(const void *, Word Bytes, Site *);
void __offload_update_device(const void *, Word Bytes, Site *);
void __offload_set_error_handler(void *Handler, void *User, Site *);
/// @}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_API_ABI_H
