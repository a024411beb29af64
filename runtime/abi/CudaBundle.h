//===- CudaBundle.h - The device code of a CUDA file ----------------------===//
//
// offload-nvcc puts a *bundle* in each object: the file's kernels as PTX and as
// SPIR-V, and what the runtime needs to know of them. A constructor registers
// each kernel and variable by its address on the host.
//
// OpenCL has no pointer that outlives a launch. So on an OpenCL device all
// memory is one buffer, the *arena*, and a device pointer is the address of the
// arena's first byte plus an offset. A SPIR-V kernel takes
//
//   the arena's buffer, and that address;
//   the address of the bundle's data;
//   the offset in shared memory of the scheduler's tables;
//   the words of its own parameters, or their address if there are many;
//   a pointer to shared memory: static, then dynamic, then those tables.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_CUDABUNDLE_H
#define OFFLOAD_RUNTIME_ABI_CUDABUNDLE_H

namespace offload::abi::cuda {

// The device library includes this too, without the C++ library.
using Word = unsigned long;

constexpr Word BundleVersion = 1;

/// Bytes of a bundle, counted from its start. A NUL follows them.
struct Slice {
  Word Offset, Size;
};

enum KernelFlags : Word {
  /// It may write to the Console.
  KernelReports = 1 << 0,
  /// Its threads take turns, and need the scheduler's tables.
  KernelIsScheduled = 1 << 1,
};

struct Kernel {
  Slice Name;  ///< As the host's code registers it.
  Slice Entry; ///< Its name in both images.
  Slice Title, File;
  Word Line;
  Word MaxThreads; ///< From __launch_bounds__, or zero.

  /// A module of its own, since a driver compiles all of one. The rest is for
  /// that.
  Slice Spirv;
  /// For a scheduled kernel, perhaps: a module for PoCL's CUDA driver, which
  /// uses the GPU's own warps instead.
  Slice NvidiaSpirv;
  Slice Refusal; ///< Why there is none, with the file and line.
  /// A Word for each parameter: its size. Each starts on a word of its own.
  Slice Parameters;
  Word SharedBytes, PrivateBytes;
  Word Flags;
};

struct Variable {
  Slice Name, Entry; ///< As for a kernel.
  Word Offset;       ///< In the data.
  Word Size;
};

struct Bundle {
  Word Version;
  Slice Ptx;
  Slice Kernels, Variables;
  /// For SPIR-V: the first bytes of its variables and constants. Zeros follow,
  /// up to DataBytes.
  Slice Data;
  Word DataBytes;
  /// The offsets of the words in the data to which its address is added.
  Slice Relocations;
};

/// OpenCL promises only 1,024 bytes of arguments.
constexpr Word MostDirectWords = 96;

/// The scheduler's tables take this for a block, and more for each thread.
constexpr Word SchedulerBytes = 4 * (4 + 32 * 4), SchedulerBytesPerThread = 12;

/// The start of the arena, where kernels leave their output. Messages follow.
struct Console {
  Word Used;    ///< Bytes of messages, including those that did not fit.
  Word Failure; ///< A cudaError_t.
};
constexpr Word ConsoleBytes = 4 << 20;

/// One call of printf. Its arguments follow, each aligned to its size.
struct Message {
  unsigned Bytes; ///< Including this; a multiple of eight, or zero at the end.
  unsigned IsError;
  Word Format;
};

/// What a thread of a SPIR-V kernel waits for, and what it then receives.
enum WaitKind : unsigned {
  HasExited,
  ForBlock,   ///< The number of the block's threads whose value is not zero.
  ForShuffle, ///< The value of one lane.
  ForVote,    ///< The lanes of the mask whose value is not zero.
  /// The lanes that have come to the same place. No mask says which will.
  ForCompany,
};
/// A thread's status is its WaitKind, below the number of the place.
constexpr unsigned WaitKindBits = 3;

/// The scheduler's answer is one of these, above 32 bits of a result.
enum Verdict : unsigned { KeepWaiting, Resume, BlockIsDone };

} // namespace offload::abi::cuda

#endif // OFFLOAD_RUNTIME_ABI_CUDABUNDLE_H
