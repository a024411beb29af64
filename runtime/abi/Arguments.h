//===- Arguments.h - The arguments of a kernel ----------------------------===//
//
// The one place that lays them out, for the compiler and for the runtime. Every
// entry point of a kernel takes the same eight-byte arguments:
//
//  1. those of each of its arrays, in the order of forEachArgument;
//  2. the work buffer;
//  3. the Control words;
//  4. the DriverWords, which the driver function passed to __offload_launch.
//
// A buffer that is not needed may be any valid one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_ARGUMENTS_H
#define OFFLOAD_RUNTIME_ABI_ARGUMENTS_H

#include "abi/Arrays.h"

#include <cstddef>

namespace offload::abi {

enum class Argument {
  /// On host threads these two are ignored, unless the unit has
  /// UnitHostRelocates. Origin is a multiple of 256.
  Buffer,
  Origin,
  Bytes, ///< How much of Buffer can be read.
  /// The window is the hull of the array's spans and of what was missed.
  WindowBegin,
  WindowSize,
  Aux,
  Replicas,   ///< Zero unless ArrayAccumulated.
  SliceBytes, ///< From one slice of Aux to the next; a multiple of 64.
};
constexpr size_t NumArguments = size_t(Argument::SliceBytes) + 1;

constexpr bool isBuffer(Argument Kind) {
  return Kind == Argument::Buffer || Kind == Argument::Aux;
}

constexpr Word WindowFlags =
    ArrayChecked | ArrayPrivate | ArrayAccumulated | ArrayClaimed;
constexpr Word AuxFlags = ArrayPrivate | ArrayAccumulated | ArrayClaimed;

/// Calls Visit with each Argument of one array.
template <typename Visitor>
constexpr void forEachArgument(Word ArrayFlags, bool TakesSizes,
                               Visitor &&Visit) {
  Visit(Argument::Buffer);
  Visit(Argument::Origin);
  if (TakesSizes)
    Visit(Argument::Bytes);
  if (ArrayFlags & WindowFlags) {
    Visit(Argument::WindowBegin);
    Visit(Argument::WindowSize);
  }
  if (ArrayFlags & AuxFlags) {
    Visit(Argument::Aux);
    Visit(Argument::Replicas);
    Visit(Argument::SliceBytes);
  }
}

struct Control {
  Word Launch; ///< Counts an attempt's launches from one, if UnitFallible.
  Word First;  ///< [First, Last) of the outermost extent: all of it, unless the
  Word Last;   ///< launch is split. Results are combined in that order.
  Word Threads;
  Word In; ///< Byte offsets in the work buffer, multiples of eight.
  Word Out;
  Word Count;
};
constexpr size_t ControlWords = sizeof(Control) / sizeof(Word);

/// Where each of the driver function's words is.
struct DriverWords {
  size_t Parameters; ///< The invariants, which come first.
  size_t Steps;      ///< The times of the host loops.
  size_t Dimensions; ///< Of the grid, the fastest first.
  /// The last word is the length of a point's innermost loop.
  bool HasTrips;

  size_t step(size_t Loop) const { return Parameters + Loop; }
  size_t origin(size_t Dimension) const { return step(Steps) + 2 * Dimension; }
  size_t extent(size_t Dimension) const { return origin(Dimension) + 1; }
  size_t trips() const { return origin(Dimensions); }
  size_t size() const { return trips() + HasTrips; }
};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_ARGUMENTS_H
