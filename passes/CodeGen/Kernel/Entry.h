//===- Entry.h - One entry point under construction -----------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_ENTRY_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_ENTRY_H

#include "CodeGen/Common/Emitter.h"
#include "CodeGen/Kernel/Kernels.h"

namespace offload {

/// The function, its arguments as abi/Arguments.h lays them out, and the
/// operations on the work buffer.
class Entry {
public:
  Entry(Plan &P, const Kernel &K, const Variant &V, llvm::Module &Into,
        const llvm::Twine &Name);

  struct ArrayArguments {
    llvm::Value *Buffer, *Origin, *Bytes, *Begin, *Size, *Aux, *Replicas;
    llvm::Value *SliceBytes;
  };
  struct ControlArguments {
    llvm::Value *Launch, *First, *Last, *Threads, *In, *Out, *Count;
  };

  /// This function's copy of an invariant; a pointer becomes an integer.
  llvm::Value *parameter(llvm::Value *Invariant) const;

  llvm::Value *threadIndex(unsigned Axis = 0);
  llvm::Value *threadCount(unsigned Axis = 0);
  llvm::Value *groupIndex(unsigned Axis);
  llvm::Value *groupCount(unsigned Axis);

  /// See neutral::PlaceInGroup.
  llvm::Value *placeInGroup(unsigned Axis);
  llvm::Value *groupSize();
  void barrier(Barrier::Scope Orders = Barrier::Scope::SharedMemory);
  /// Calls a neutral function that threads call together.
  llvm::Value *callTogether(llvm::StringRef Name, llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments);
  /// A new array in shared memory.
  llvm::Value *shared(llvm::Type *Element, uint64_t Count);
  /// See abi::Variant::ScratchPerTrip.
  llvm::Value *scratch();

  /// Leaves the function unless the condition holds.
  void returnUnless(llvm::Value *Condition);

  /// A stack slot.
  llvm::AllocaInst *slot(llvm::Type *T);

  llvm::Value *work(llvm::Value *Offset) {
    return B.CreatePtrAdd(Work, Offset);
  }

  /// The abi::Status failures so far.
  llvm::Value *failures();
  void fail(abi::Failure Why);
  void recordMiss(unsigned Array, llvm::Value *Address, unsigned Bytes);

  Plan &P;
  const Kernel &K;
  const Variant &V;
  const Flavor For;
  llvm::Function *F = nullptr;
  llvm::IRBuilder<> B;
  Emitter Emit;

  llvm::SmallVector<ArrayArguments> Arrays; ///< By the unit's numbering.
  ControlArguments Control{};
  /// For each dimension of the grid, the fastest first.
  llvm::SmallVector<llvm::Value *, 3> Origins, Extents;
  /// The counters of the host loops; null once one has been removed as dead.
  llvm::SmallVector<llvm::WeakTrackingVH, 2> Steps;
  llvm::Value *Thread = nullptr;  ///< Its index on the first axis.
  llvm::Value *InGroup = nullptr; ///< The same, within its work-group.
  llvm::Value *Trips = nullptr;   ///< See abi::DriverWords::HasTrips.

private:
  void declare(llvm::Module &Into, const llvm::Twine &Name,
               llvm::SmallVectorImpl<llvm::Value *> &Arguments);
  void raise(llvm::Value *Address, llvm::Value *Least);

  llvm::Value *Work = nullptr;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Parameters;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_ENTRY_H
