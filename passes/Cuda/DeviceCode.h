//===- DeviceCode.h - From a .cu file's device code to its bundle ---------===//
//
// offload-cuda-codegen takes the unoptimised NVPTX module that clang makes of
// CUDA source, and writes both images from it:
//
//   Main ──► Native ──────────────────────────────────────► PTX ────► Bundle
//        └─► Portable: inline, Legalize, Scheduling,
//                      AddressSpaces, Target/Spirv ───────► SPIR-V ─┘
//
// This header declares those stages, and what they share.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CUDA_DEVICECODE_H
#define OFFLOAD_PASSES_CUDA_DEVICECODE_H

#include "Support/Options.h"
#include "abi/CudaBundle.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offload::cuda {

namespace abi = ::offload::abi::cuda;

struct DeviceOptions : Options {
  std::string Library; ///< The device library's bitcode.
  std::string Processor, PtxVersion;
};

/// An abi::Kernel that owns its text.
struct KernelInfo {
  std::string Name, Entry, Title, File, Spirv, NvidiaSpirv, Refusal;
  uint64_t Line = 0, MaxThreads = 0;
  std::vector<uint64_t> Parameters;
  uint64_t SharedBytes = 0, PrivateBytes = 0, Flags = 0;
};

struct VariableInfo {
  std::string Name, Entry;
  uint64_t Size = 0;
};

/// The variables and constants of SPIR-V kernels, laid out in one block.
struct DataSegment {
  explicit DataSegment(llvm::Module &M);
  DataSegment() = default;

  llvm::StringMap<uint64_t> Offsets; ///< By the variable's name.
  std::string Initial;               ///< Zeros follow.
  uint64_t Size = 0;
  std::vector<uint64_t> Relocations;

private:
  void write(const llvm::Constant &C, uint64_t At, const llvm::DataLayout &DL);
};

struct BundleInfo {
  std::vector<KernelInfo> Kernels;
  std::vector<VariableInfo> Variables;
  std::string Ptx;
  DataSegment Data;

  std::string serialize() const;
};

/// \name The stages. Each of the first two consumes its module.
/// @{
llvm::Error compileNative(llvm::Module &M, const DeviceOptions &Opts,
                          BundleInfo &Result);

/// A kernel that OpenCL cannot run is left out, and gets a Refusal.
llvm::Error compilePortable(llvm::Module &M, const DeviceOptions &Opts,
                            BundleInfo &Result);

/// Turns block moves into loads and stores, or into the library's loops.
void expandBlockMoves(llvm::Function &F);

/// Leaves only scalars, and only the atomics that OpenCL has.
void legalizeOperations(llvm::Function &F);

/// Gives the calls of WaitMarker their meaning. Returns whether that took the
/// scheduler, whose call is yet to be inlined.
bool scheduleThreads(llvm::Function &F);

/// The same for PoCL's CUDA driver, which lets a module import NVPTX's
/// intrinsics. Returns false if its LLVM lacks one that \p F needs.
bool useNativeWarps(llvm::Function &F);

/// Stands for "llvm.nvvm." until the SPIR-V has been written.
constexpr llvm::StringLiteral ImportedIntrinsic = "LLVM.nvvm.";

/// Leaves pointers only where memory is accessed, in OpenCL's address spaces.
void lowerAddresses(llvm::Function &F, const DataSegment &Data,
                    KernelInfo &Info);
/// @}

/// The parameters that every SPIR-V kernel starts with; see abi/CudaBundle.h.
enum EntryParameter { ArenaBuffer, ArenaAddress, DataAddress, TablesOffset };

/// \name What the device library and the stages agree on
/// @{
constexpr llvm::StringLiteral WaitMarker = "__offload_wait",
                              BarrierMarker = "__offload_barrier",
                              ConsoleMarker = "__offload_console",
                              Scheduler = "__offload_schedule",
                              SchedulerTables = "__offload_scheduler";
/// @}

/// The accesses of \p F that may reach shared memory, and private memory.
struct MemoryUse {
  explicit MemoryUse(llvm::Function &F);
  llvm::DenseSet<const llvm::Instruction *> Shared, Private;
};

/// Runs passes that are named as for opt.
void runPasses(llvm::Module &M, llvm::StringRef Pipeline,
               llvm::TargetMachine *Machine = nullptr);

/// Links in what \p M calls of the device library.
llvm::Error linkLibrary(llvm::Module &M, const DeviceOptions &Opts);

/// Declares the function if need be.
llvm::CallInst *callFunction(llvm::IRBuilder<> &B, const llvm::Twine &Name,
                             llvm::Type *Result,
                             llvm::ArrayRef<llvm::Value *> Arguments);

bool isKernel(const llvm::Function &F);

/// Such as "app.cu:12": where the user's code leads to \p I.
std::string placeOf(const llvm::Instruction &I);

/// The function's name as the user wrote it.
std::string sourceName(const llvm::GlobalValue &F);

} // namespace offload::cuda

#endif // OFFLOAD_PASSES_CUDA_DEVICECODE_H
