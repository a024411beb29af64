//===- Region.h - Records for regions and their host code -----------------===//
//
// Source positions, regions and host loops are constants of the program.
// Frames, paces and messages are on its stack.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_REGION_H
#define OFFLOAD_RUNTIME_ABI_REGION_H

#include "abi/Version.h"

namespace offload::abi {

/// A place in the user's source. Writable, like every record with a State.
struct Site {
  const char *File;
  Word Line;
  const char *Reason; ///< Why the loop here is serial; null for other sites.
  void *State;        ///< The runtime's; starts null.
};

/// What the report says of a loop that the compiler left on the host.
struct RefusedLoop {
  enum : Word {
    IsSerial,   ///< All of it runs on one thread.
    HasUnits,   ///< The loops inside it are offloaded, one at a time.
    IsTimeLoop, ///< The same, and that is as it should be.
  };

  Site *Where;
  Word Kind;
  const char *Why, *Fix;
  Site *Cause; ///< The line at fault, or null.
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
  Site *Where; ///< Its reason is null in the fallback version of a unit.
  Word Habit;  ///< Outcome of earlier executions. The runtime's; starts zero.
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
  Pace *Outer; ///< Of the host loop around it, or null.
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
/// A flushed frame may be used again. The versions of the functions that a
/// region calls share its frame.
struct Frame {
  /// Nonzero while host memory may be stale or cached on a device. While it
  /// is zero, compiled code may skip every call of the coherence group below.
  Word Resident;
  /// The runtime's; __offload_enter initialises the frame. While the first is
  /// zero, compiled code may skip the calls that time loops.
  Word Private[5];
  /// Since version 2: before it tries a unit, compiled code stores the pace of
  /// the innermost host loop here, or null.
  Pace *Driver;
  /// Since version 2: compiled code stores zero here before anything that may
  /// run code that it cannot see, and clears KnowsPages before it frees memory.
  Word Knows;
};

/// What the runtime has learned, and such code could make untrue.
enum Knowledge : Word {
  KnowsPages = 1,    ///< Which pages are readable.
  KnowsRequests = 2, ///< The buffers of MPI's pending requests.
};

/// One call of an MPI function, on the stack.
struct Message {
  const void *Function;
  const char *Name;
  const Word *Arguments; ///< Pointers, and integers extended by their sign.
  Word NumArguments;
  const void *State; ///< The runtime's; starts null.
};

enum AccessMode : Word { ModeRead = 1, ModeWrite = 2 };

/// Host addresses [Begin, Begin + Size).
struct Window {
  Word Begin;
  Word Size;
};

/// State through which a library function may reach the user's code or data.
enum LibraryUse : Word {
  UsesNothing,
  UsesHeap,      ///< operator new: malloc and the new_handler.
  UsesFile,      ///< A FILE; stdout if none is given.
  UsesStream,    ///< A std::ostream.
  UsesGivenFile, ///< A FILE; all of them if none is given.
};

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_REGION_H
