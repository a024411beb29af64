//===- Descriptors.h - Fortran's arrays, as flang passes them -------------===//
//
// flang gives its runtime a *descriptor* of each array: the address, the type,
// and for each dimension the lower bound, the extent and the stride in bytes.
// The layout is that of CFI_cdesc_t in ISO_Fortran_binding.h. Rank and type are
// fixed for a variable that is not polymorphic, so they can be read off the IR.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_FORTRAN_DESCRIPTORS_H
#define OFFLOAD_PASSES_REGION_FORTRAN_DESCRIPTORS_H

#include "llvm/IR/IRBuilder.h"
#include <optional>

namespace offload::fortran {

/// What is known of a descriptor before the program runs.
struct Facts {
  unsigned Rank = 0;
  enum { Unknown, Integer, Real, Complex, Logical } Category = Unknown;
  uint64_t ElementBytes = 0;
  /// Its data is an expression's, which no variable shares.
  bool IsTemporary = false;

  /// Null for an unknown or complex type.
  llvm::Type *element(llvm::LLVMContext &C) const;
};

/// Nothing for characters, derived types and polymorphic variables, and where
/// not even the rank is known.
std::optional<Facts> typeOf(llvm::CallBase &Call, unsigned Argument);

/// An array's address and shape, as values.
struct Array {
  llvm::Value *Base = nullptr;
  llvm::SmallVector<llvm::Value *, 4> Extents, Strides;
};

using Indices = llvm::ArrayRef<llvm::Value *>;

/// Writes code on arrays. The insertion point moves as blocks are added.
class ArrayBuilder : public llvm::IRBuilder<> {
public:
  explicit ArrayBuilder(llvm::Instruction *Before) : IRBuilder(Before) {}

  /// \name Descriptors
  /// @{
  Array load(llvm::Value *Descriptor, unsigned Rank);
  llvm::Value *lowerBound(llvm::Value *Descriptor, unsigned Dimension);
  llvm::Value *isAllocatable(llvm::Value *Descriptor);
  /// Whether its elements are integers or reals of this type.
  llvm::Value *hasElements(llvm::Value *Descriptor, llvm::Type *Element);
  /// Gives To the type and rank of From, and makes it allocatable.
  void copyHeader(llvm::Value *To, llvm::Value *From);
  /// Without LowerBounds, they are one.
  void store(llvm::Value *Descriptor, const Array &A, Indices LowerBounds = {});
  /// Repeats the call, on a path that seldom runs, and marks it cold. It gets
  /// copies of the descriptors at ReadOnly, which can then live in registers.
  llvm::CallInst *callRuntime(llvm::CallBase &Call,
                              llvm::ArrayRef<unsigned> ReadOnly);
  /// @}

  /// \name Arrays
  /// @{
  Array allocate(Indices Extents, uint64_t ElementBytes);
  void release(llvm::Value *Base);
  llvm::Value *size(Indices Extents);
  llvm::Value *isContiguous(const Array &A, uint64_t ElementBytes);
  llvm::Value *mayOverlap(const Array &Left, const Array &Right,
                          uint64_t ElementBytes);
  /// Indices start at zero. A scalar ignores them.
  llvm::Value *address(const Array &A, Indices At);
  /// Count positions of one dimension, from First on.
  Array section(Array A, unsigned Dimension, llvm::Value *First,
                llvm::Value *Count);
  /// Element by element. From may be a scalar, and must not overlap To.
  void copy(const Array &To, const Array &From, uint64_t ElementBytes);
  /// @}

  /// \name Control flow
  /// @{
  /// A loop nest, in the order of Fortran's memory.
  void forEach(Indices Extents, llvm::function_ref<void(Indices)> Body);
  void when(llvm::Value *Condition, llvm::function_ref<void()> Then,
            llvm::function_ref<void()> Else = {});
  /// A stack slot, which is given this value here.
  llvm::AllocaInst *variable(llvm::Value *Initial);
  llvm::Value *read(llvm::AllocaInst *Variable) {
    return CreateLoad(Variable->getAllocatedType(), Variable);
  }
  /// @}

private:
  llvm::Value *field(llvm::Value *Descriptor, unsigned Dimension,
                     unsigned Which);
  llvm::AllocaInst *slot(llvm::Type *T);
  void moveBefore(llvm::Instruction *I);
};

} // namespace offload::fortran

#endif // OFFLOAD_PASSES_REGION_FORTRAN_DESCRIPTORS_H
