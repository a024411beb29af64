//===- Assignments.cpp - Intrinsics that only move elements ---------------===//

#include "Region/Fortran/Descriptors.h"
#include "Region/Fortran/Intrinsics.h"

using namespace llvm;
using namespace offload::fortran;

/// The size of the elements that two descriptors share, or zero. One may be a
/// dummy argument, of which nothing is known.
static uint64_t elementBytes(const std::optional<Facts> &Left,
                             const std::optional<Facts> &Right) {
  uint64_t First = Left ? Left->ElementBytes : 0,
           Second = Right ? Right->ElementBytes : 0;
  return First && Second && First != Second ? 0 : std::max(First, Second);
}

/// One loop if the arrays allow it, and through a buffer if they overlap, as in
/// `a(2:n) = a(1:n-1)`.
static void assignElements(ArrayBuilder &B, const Array &To, const Array &From,
                           uint64_t Bytes, bool AreApart) {
  size_t Rank = To.Extents.size();
  Array Source = From;
  // A scalar may be one of the elements, which then keeps its value.
  AreApart |= From.Extents.empty();
  if (From.Extents.empty() && Bytes <= 8)
    Source.Base = B.variable(
        B.CreateAlignedLoad(B.getIntNTy(8 * Bytes), From.Base, Align(1)));
  auto Flat = [&](const Array &A) {
    return A.Extents.empty()
               ? A
               : Array{A.Base, {B.size(To.Extents)}, {B.getInt64(Bytes)}};
  };
  Value *IsFlat = B.isContiguous(To, Bytes);
  IsFlat = B.CreateAnd(IsFlat, B.isContiguous(Source, Bytes));
  if (!AreApart)
    IsFlat = B.CreateAnd(IsFlat, B.CreateNot(B.mayOverlap(To, From, Bytes)));
  B.when(
      Rank ? IsFlat : B.getFalse(),
      [&] {
        Array Target = Flat(To);
        B.copy(Target, Flat(Source), Bytes);
      },
      [&] {
        if (AreApart)
          return B.copy(To, Source, Bytes);
        Array Buffer = B.allocate(To.Extents, Bytes);
        B.copy(Buffer, Array{From.Base, To.Extents, From.Strides}, Bytes);
        B.copy(To, Buffer, Bytes);
        B.release(Buffer.Base);
      });
}

static SmallVector<Value *, 4> lowerBounds(ArrayBuilder &B, Value *Descriptor,
                                           unsigned Rank) {
  SmallVector<Value *, 4> Bounds;
  for (unsigned D = 0; D < Rank; ++D)
    Bounds.push_back(B.lowerBound(Descriptor, D));
  return Bounds;
}

/// `to = from`. An allocatable array first takes the shape of the right side.
static bool assign(CallBase &Call) {
  Value *ToDescriptor = Call.getArgOperand(0),
        *FromDescriptor = Call.getArgOperand(1);
  std::optional<Facts> Left = typeOf(Call, 0), Right = typeOf(Call, 1);
  uint64_t Bytes = elementBytes(Left, Right);
  if (!Right || !Bytes || (!Left && !Right->Rank) ||
      (Left && Right->Rank && Left->Rank != Right->Rank))
    return false;
  unsigned Rank = Left ? Left->Rank : Right->Rank;
  if (!Rank)
    return false;

  ArrayBuilder B(&Call);
  Array Old = B.load(ToDescriptor, Rank),
        From = B.load(FromDescriptor, Right->Rank);
  Value *Fits = B.CreateIsNotNull(Old.Base);
  // An array that is not allocated has no extents.
  for (auto [Has, Needs] : zip(Old.Extents, From.Extents))
    Fits = B.CreateLogicalAnd(Fits, B.CreateICmpEQ(Has, Needs));
  Value *IsReplaced = Right->Rank ? B.CreateAnd(B.CreateNot(Fits),
                                                B.isAllocatable(ToDescriptor))
                                  : B.getFalse();
  // Anything else is an error, which the runtime words.
  B.when(
      B.CreateOr(Fits, IsReplaced),
      [&] {
        B.when(IsReplaced, [&] {
          Array New = B.allocate(From.Extents, Bytes);
          B.store(ToDescriptor, New, lowerBounds(B, FromDescriptor, Rank));
        });
        assignElements(B, B.load(ToDescriptor, Rank), From, Bytes,
                       Right->IsTemporary);
        B.when(IsReplaced, [&] { B.release(Old.Base); });
      },
      [&] { B.callRuntime(Call, {0, 1}); });
  return true;
}

/// `allocate (a(n))` after its bounds were set, and perhaps with `source=`.
static bool allocate(CallBase &Call, bool HasSource) {
  Value *Descriptor = Call.getArgOperand(0);
  std::optional<Facts> Own = typeOf(Call, 0), Given;
  if (HasSource && !(Given = typeOf(Call, 1)))
    return false;
  uint64_t Bytes = elementBytes(Own, Given);
  if (!Own || !Bytes || (Given && Given->Rank && Given->Rank != Own->Rank))
    return false;

  ArrayBuilder B(&Call);
  Array Old = B.load(Descriptor, Own->Rank);
  AllocaInst *Status = B.variable(Constant::getNullValue(Call.getType()));
  Array From = Given ? B.load(Call.getArgOperand(1), Given->Rank) : Array();
  Array New = B.allocate(Old.Extents, Bytes);
  Value *Succeeds = B.CreateIsNull(Old.Base);
  Succeeds = B.CreateAnd(Succeeds, B.CreateIsNotNull(New.Base));
  for (auto [Has, Needs] : zip(Old.Extents, From.Extents))
    Succeeds = B.CreateAnd(Succeeds, B.CreateICmpEQ(Has, Needs));
  B.when(
      Succeeds,
      [&] {
        B.store(Descriptor, New, lowerBounds(B, Descriptor, Own->Rank));
        if (Given)
          assignElements(B, New, From, Bytes, /*AreApart=*/true);
      },
      [&] {
        B.release(New.Base);
        B.CreateStore(B.callRuntime(Call, {}), Status);
      });
  Call.replaceAllUsesWith(B.read(Status));
  return true;
}

/// A section is packed for a dummy argument that must be contiguous, and copied
/// back afterwards.
static bool copyArgument(CallBase &Call, bool IsIn) {
  Value *Packed = Call.getArgOperand(!IsIn),
        *Section = Call.getArgOperand(IsIn);
  if (isa<ConstantPointerNull>(Section)) {
    std::optional<Facts> Known = typeOf(Call, !IsIn);
    if (!Known)
      return false;
    ArrayBuilder B(&Call);
    B.release(B.load(Packed, 0).Base);
    B.CreateStore(Constant::getNullValue(B.getPtrTy()), Packed);
    return true;
  }
  std::optional<Facts> Known = typeOf(Call, IsIn);
  if (!Known || !Known->ElementBytes || !isa<AllocaInst>(Packed))
    return false;
  ArrayBuilder B(&Call);
  Array Whole = B.load(Section, Known->Rank);
  if (IsIn) {
    Array New = B.allocate(Whole.Extents, Known->ElementBytes);
    B.copyHeader(Packed, Section);
    B.store(Packed, New, lowerBounds(B, Section, Known->Rank));
    B.copy(New, Whole, Known->ElementBytes);
    return true;
  }
  Array Old = B.load(Packed, Known->Rank);
  B.copy(Whole, Old, Known->ElementBytes);
  B.release(Old.Base);
  B.CreateStore(Constant::getNullValue(B.getPtrTy()), Packed);
  return true;
}

bool offload::fortran::expandAssignment(CallBase &Call, StringRef Name) {
  if (Name == "Assign" || Name == "AssignTemporary")
    return assign(Call);
  if (Name == "AllocatableAllocate" || Name == "AllocatableAllocateSource")
    return allocate(Call, Name.ends_with("Source"));
  if (Name == "CopyInAssign" || Name == "CopyOutAssign")
    return copyArgument(Call, Name == "CopyInAssign");
  return false;
}

//===----------------------------------------------------------------------===//
// transpose, spread, cshift and eoshift
//===----------------------------------------------------------------------===//

namespace {

/// A call whose first argument receives a new array, made from its second.
class Rearrangement {
public:
  Rearrangement(CallBase &Call, Facts Source, uint64_t Bytes)
      : Call(Call), Source(Source), Bytes(Bytes), B(&Call) {}

  bool transpose();
  bool spread();
  bool shift(bool IsCircular, bool IsVector);

private:
  std::optional<unsigned> dimension(unsigned Argument, unsigned Rank) const {
    auto *Given = dyn_cast<ConstantInt>(Call.getArgOperand(Argument));
    if (!Given || Given->getZExtValue() - 1 >= Rank)
      return std::nullopt;
    return Given->getZExtValue() - 1;
  }
  Array source() { return B.load(Call.getArgOperand(1), Source.Rank); }
  Array result(Indices Extents) {
    Array New = B.allocate(Extents, Bytes);
    B.store(Call.getArgOperand(0), New);
    return New;
  }

  CallBase &Call;
  Facts Source;
  uint64_t Bytes;
  ArrayBuilder B;
};

} // namespace

bool Rearrangement::transpose() {
  Array From = source();
  std::swap(From.Extents[0], From.Extents[1]);
  std::swap(From.Strides[0], From.Strides[1]);
  B.copy(result(From.Extents), From, Bytes);
  return true;
}

bool Rearrangement::spread() {
  std::optional<unsigned> D = dimension(2, Source.Rank + 1);
  if (!D)
    return false;
  Array From = source();
  From.Extents.insert(From.Extents.begin() + *D,
                      B.CreateBinaryIntrinsic(Intrinsic::smax,
                                              Call.getArgOperand(3),
                                              B.getInt64(0)));
  From.Strides.insert(From.Strides.begin() + *D, B.getInt64(0));
  B.copy(result(From.Extents), From, Bytes);
  return true;
}

/// Two or three plain copies, whose subscripts need no remainder.
bool Rearrangement::shift(bool IsCircular, bool IsVector) {
  Value *By = Call.getArgOperand(2);
  std::optional<unsigned> D =
      IsVector ? 0 : dimension(IsCircular ? 3 : 4, Source.Rank);
  std::optional<Facts> Shift = IsVector ? Facts() : typeOf(Call, 2),
                       Edge = Facts();
  Value *Boundary = IsCircular ? nullptr : Call.getArgOperand(3);
  if (Boundary && !isa<ConstantPointerNull>(Boundary))
    Edge = typeOf(Call, 3);
  if (!D || !Shift || Shift->Rank || !Edge || Edge->Rank ||
      (!IsVector && Shift->Category != Facts::Integer) ||
      (Boundary && Bytes > 8))
    return false;
  if (!IsVector)
    By = B.CreateSExt(
        B.CreateLoad(Shift->element(B.getContext()), B.load(By, 0).Base),
        B.getInt64Ty());

  Array From = source(), To = result(From.Extents);
  Value *Extent = From.Extents[*D], *Zero = B.getInt64(0);
  auto Max = [&](Value *Left, Value *Right) {
    return B.CreateBinaryIntrinsic(Intrinsic::smax, Left, Right);
  };
  auto Move = [&](Value *Target, Value *Origin, Value *Count) {
    Array Part = B.section(To, *D, Target, Count);
    B.copy(Part, B.section(From, *D, Origin, Count), Bytes);
  };
  if (IsCircular) {
    By = B.CreateSRem(By, Max(Extent, B.getInt64(1)));
    By = B.CreateSelect(B.CreateICmpSLT(By, Zero), B.CreateAdd(By, Extent), By);
    Value *Rest = B.CreateNSWSub(Extent, By);
    Move(Zero, By, Rest);
    Move(Rest, Zero, By);
    return true;
  }
  By = Max(B.CreateBinaryIntrinsic(Intrinsic::smin, By, Extent),
           B.CreateNeg(Extent));
  Value *Forward = Max(By, Zero), *Backward = Max(B.CreateNeg(By), Zero);
  Value *Vacated = B.CreateNSWAdd(Forward, Backward);
  Value *Kept = B.CreateNSWSub(Extent, Vacated);
  Move(Backward, Forward, Kept);
  Array Filler = isa<ConstantPointerNull>(Boundary)
                     ? Array{B.variable(B.getIntN(8 * Bytes, 0)), {}, {}}
                     : B.load(Boundary, 0);
  Value *Start = B.CreateSelect(B.CreateIsNull(Backward), Kept, Zero);
  B.copy(B.section(To, *D, Start, Vacated), Filler, Bytes);
  return true;
}

bool offload::fortran::expandRearrangement(CallBase &Call, StringRef Name) {
  bool IsVector = Name.consume_back("Vector");
  if (!is_contained({"Transpose", "Spread", "Cshift", "Eoshift"}, Name))
    return false;
  std::optional<Facts> Result = typeOf(Call, 0), Source = typeOf(Call, 1);
  // flang has already given the result its type.
  if (!Result || !Source || !Result->ElementBytes ||
      Result->Rank != Source->Rank + (Name == "Spread"))
    return false;
  Rearrangement Writer(Call, *Source, Result->ElementBytes);
  if (Name == "Transpose")
    return Source->Rank == 2 && Writer.transpose();
  if (Name == "Spread")
    return Writer.spread();
  return Writer.shift(Name == "Cshift", IsVector);
}
