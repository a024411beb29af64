//===- Arrays.h - Records for the memory that a unit accesses -------------===//
//
// An Array stands for all accesses through one base pointer, and its Spans
// bound the addresses. The constant parts are in the unit's record; the bases
// and the sizes of the spans come with each Call.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_ARRAYS_H
#define OFFLOAD_RUNTIME_ABI_ARRAYS_H

#include "abi/Version.h"

namespace offload::abi {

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
  /// With ArrayClaimed: after the claims, which are absent if Granule is zero,
  /// Aux holds the window as it was before the launch.
  ArraySnapshot = 1 << 9,
  /// With ArrayOrdered: the update is to overwrite. After the window's bytes,
  /// rounded up to eight, a slice holds a word for each Granule: the iteration
  /// that last wrote it.
  ArrayStamped = 1 << 10,
  /// With ArrayOrdered: iterations use the running values. Count fills the
  /// slices, and Merge turns each into what precedes its thread before Main.
  ArrayScanned = 1 << 11,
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

constexpr Word MaxArrays = 64;

/// Floating-point numbers in an array whose Element is Bytes, as in an array of
/// structs: one at each address base + Offset + K * Period.
struct Field {
  Word Array;
  Word Element;
  Word Offset;
  Word Period; ///< Zero if there is only one.
};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_ARRAYS_H
