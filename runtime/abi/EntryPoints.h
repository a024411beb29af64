//===- EntryPoints.h - The functions that compiled code calls -------------===//
//
// All that the runtime exports. The plugin writes calls of these, and none is
// ever removed.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_ENTRYPOINTS_H
#define OFFLOAD_RUNTIME_ABI_ENTRYPOINTS_H

#include "abi/Region.h"
#include "abi/Unit.h"

namespace offload::abi {

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void __offload_enter(Frame *, Region *);
void __offload_exit(Frame *);

/// Records one run of a loop that the compiler left serial.
void __offload_serial_loop(Frame *, Site *);

/// The same, and times it. An end without a beginning is ignored.
void __offload_begin_loop(Frame *, const RefusedLoop *);
void __offload_end_loop(Frame *, const RefusedLoop *);

/// Follows a unit and whatever ran in its place.
void __offload_end_unit(Frame *, Unit *);

/// See Pace. Returns how many iterations the loop's copy should run.
Word __offload_pace(Frame *, Pace *);

/// Nonzero once the process has mapped a range. From then on, a call of unknown
/// code may leave data on a device, and is followed by __offload_resume.
extern Word __offload_has_mapped;

/// Updates Frame::Resident. With Flush, writes everything back first.
void __offload_resume(Frame *, Word Flush, Site *);

/// Whether a function with one of libm's names is the user's own.
Word __offload_is_replaced(const void *Function);

/// Whether an OpenMP team's work should run as units, and not on its threads.
Word __offload_replaces_team();

/// One if std::sort should run as a merge sort, in units, and otherwise zero.
Word __offload_replaces_sort();

/// Around each call of MPI, even while nothing is resident. The first makes its
/// buffers current, or flushes.
void __offload_before_message(Frame *, Message *, Site *);
void __offload_after_message(Frame *, const Message *);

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

/// The same for changing one of libstdc++'s strings, and its characters.
void __offload_acquire_string_object(Frame *, const void *, Site *);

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

/// Whether units may go to a device that runs work-groups well.
Word __offload_has_gpu();

/// Whether a nest's version for host threads should run, in which a tile takes
/// several of the Steps at once. Tiles is the most in one launch.
Word __offload_tiles_time(Word Work, Word Steps, Word Tiles);

/// A quick look before the guard. Zero means the same as RunSerial.
Word __offload_consider(Frame *, Unit *, Word Work);

/// The guard failed. Has the effect of RunSerial.
void __offload_decline(Frame *, Unit *, const char *Reason);

/// The guard failed. Has the effect of RunInner.
void __offload_decline_outer(Frame *, Unit *, const char *Reason);

/// Whether a floating-point exception would raise a signal.
Word __offload_traps();

Outcome __offload_run(Frame *, Unit *, const Call *);

/// Memory in which kernels leave values for a serial part of their loop. A
/// thread has one such buffer at a time. Null if there is no room.
void *__offload_open_buffer(Frame *, Word Bytes);

/// Makes the buffer current on the host. Zero after RunVerify, when the serial
/// loops will do everything again.
Word __offload_read_buffer(Frame *, Site *);

void __offload_close_buffer(Frame *);

/// Whether such an output call can wait until after the unit: it would run no
/// code of the user's, and cannot throw.
Word __offload_can_defer(Frame *, const void *Function, Word Use, void *Stream);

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

#endif // OFFLOAD_RUNTIME_ABI_ENTRYPOINTS_H
