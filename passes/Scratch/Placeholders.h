//===- Placeholders.h - Calls that stand for what is generated later ------===//
//
// A transform that speculates leaves a placeholder, which code generation turns
// into a test in the guard or in the kernel. Placeholders exist only in scratch
// functions. They have side effects, so that LLVM's passes keep them.
//
// Like LLVM's IntrinsicInst, each class is a view of a call:
//
//   if (auto *Check = dyn_cast<CheckCall>(I))
//     use(Check->holds(), Check->kind());
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_PLACEHOLDERS_H
#define OFFLOAD_PASSES_SCRATCH_PLACEHOLDERS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace offload {

enum class Placeholder {
  Check,
  Stay,
  Iteration,
  Require,
  HoistedAccess,
  Temporary,
  Output,
  Result
};

/// Any placeholder.
class PlaceholderCall : public llvm::CallInst {
public:
  static bool classof(const llvm::Value *V) { return kindOf(*V).has_value(); }

protected:
  static std::optional<Placeholder> kindOf(const llvm::Value &V);
  static llvm::CallInst *createCall(llvm::IRBuilderBase &B, Placeholder Kind,
                                    llvm::Type *Result,
                                    llvm::ArrayRef<llvm::Value *> Arguments);
  uint64_t constantArgument(unsigned Index) const {
    return llvm::cast<llvm::ConstantInt>(getArgOperand(Index))->getZExtValue();
  }
};

template <Placeholder Kind> class PlaceholderOf : public PlaceholderCall {
public:
  static bool classof(const llvm::Value *V) { return kindOf(*V) == Kind; }
};

enum class CheckKind {
  Fatal,   ///< An assert, throw or exit.
  Output,  ///< A message, after which the program goes on.
  Ragged,  ///< Rows of different lengths.
  Value,   ///< A float that the device code does not handle.
  Assumed, ///< Anything else, such as an unknown callee or a full stack.
};

/// In the nest: the unit fails, and the serial loop runs, unless this holds.
class CheckCall : public PlaceholderOf<Placeholder::Check> {
public:
  static CheckCall *create(llvm::IRBuilderBase &B, llvm::Value *Holds,
                           CheckKind Kind);
  llvm::Value *holds() const { return getArgOperand(0); }
  CheckKind kind() const { return CheckKind(constantArgument(1)); }
};

/// In the nest: the outermost loop is left early unless this holds.
class StayCall : public PlaceholderOf<Placeholder::Stay> {
public:
  static StayCall *create(llvm::IRBuilderBase &B, llvm::Value *Holds);
  llvm::Value *holds() const { return getArgOperand(0); }
};

/// In the nest: the iteration's rank in serial order, from one, as an i64.
class IterationCall : public PlaceholderOf<Placeholder::Iteration> {
public:
  static IterationCall *create(llvm::IRBuilderBase &B);
};

enum class RequireKind {
  LoopStep, ///< A loop advances towards its bound, and does not wrap.
  RarePath, ///< No iteration takes a path that only the host can run.
  Library,  ///< A library function is in the state that kernels assume.
  Apart,    ///< Two arrays are not one and the same.
  Memory,   ///< The host has room for a buffer.
};

/// In the prologue: the guard fails unless this holds.
class RequireCall : public PlaceholderOf<Placeholder::Require> {
public:
  static RequireCall *create(llvm::IRBuilderBase &B, llvm::Value *Holds,
                             RequireKind Kind);
  llvm::Value *holds() const { return getArgOperand(0); }
  RequireKind kind() const { return RequireKind(constantArgument(1)); }
  /// The tag that the report gives the loop when the guard fails.
  llvm::StringRef reason() const;
};

/// When the host can read an address without the risk of a fault that the
/// serial code does not have.
enum class Readable {
  Maybe,
  IfEntered, ///< If the outermost loop has a first iteration.
  Always,
};

/// In the prologue: memory at an invariant address, which the nest used to
/// access and the host now does. The runtime tests that no array overlaps it.
class HoistedAccessCall : public PlaceholderOf<Placeholder::HoistedAccess> {
public:
  static HoistedAccessCall *create(llvm::IRBuilderBase &B, llvm::Value *Address,
                                   uint64_t Bytes, bool IsWritten,
                                   Readable When);
  llvm::Value *address() const { return getArgOperand(0); }
  uint64_t bytes() const { return constantArgument(1); }
  bool isWritten() const { return constantArgument(2); }
  Readable readable() const { return Readable(constantArgument(3)); }
};

/// In the prologue: the address of memory that each iteration has for itself.
class TemporaryCall : public PlaceholderOf<Placeholder::Temporary> {
public:
  static TemporaryCall *create(llvm::IRBuilderBase &B, llvm::Value *Bytes);
  llvm::Value *bytes() const { return getArgOperand(0); }
};

/// In the nest: a call of a helper that the host will make, with these integers
/// and floating-point numbers, once the kernels have run.
class OutputCall : public PlaceholderOf<Placeholder::Output> {
public:
  static OutputCall *create(llvm::IRBuilderBase &B, llvm::Function &Helper,
                            llvm::ArrayRef<llvm::Value *> Values);
  llvm::Function &helper() const {
    return *llvm::cast<llvm::Function>(getArgOperand(0));
  }
  auto values() { return llvm::drop_begin(args()); }
};

/// What the host stores when the unit has run. It stands at the top of the
/// outermost header until the last transforms move it to the epilogue.
class ResultCall : public PlaceholderOf<Placeholder::Result> {
public:
  static ResultCall *create(llvm::IRBuilderBase &B, llvm::Value *Address,
                            bool IsPromoted, llvm::Value *Stored);
  llvm::Value *address() const { return getArgOperand(0); }
  /// Whether the address is the program's own, and not in the results record.
  bool isPromoted() const { return constantArgument(1); }
  llvm::Value *stored() const { return getArgOperand(2); }
  void setStored(llvm::Value *V) { setArgOperand(2, V); }
};

/// The function's placeholders of one class.
template <class Call>
llvm::SmallVector<Call *> placeholders(llvm::Function &F) {
  llvm::SmallVector<Call *> Result;
  for (llvm::Instruction &I : llvm::instructions(F))
    if (auto *Found = llvm::dyn_cast<Call>(&I))
      Result.push_back(Found);
  return Result;
}

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_PLACEHOLDERS_H
