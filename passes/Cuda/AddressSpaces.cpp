//===- AddressSpaces.cpp - Generic pointers, without generic pointers -----===//
//
// A CUDA pointer may lead to global, shared or private memory, and may itself
// be stored. In SPIR-V 1.2 each pointer has one address space. So every pointer
// becomes an integer, in which shared and private memory have windows of their
// own, and only an access turns it back:
//
//   *p = 1;    becomes    arena[p - ArenaAddress] = 1;
//
// A points-to analysis finds the memory that an access can reach. Where that
// leaves a choice, as in `*(c ? tile : out) = 1`, the window is tested.
//
//===----------------------------------------------------------------------===//

#include "Cuda/DeviceCode.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

/// Above every address of a host process, and so of the arena.
static constexpr uint64_t SharedWindow = uint64_t(1) << 60,
                          PrivateWindow = uint64_t(1) << 61;

static std::optional<unsigned> addressOperand(const Instruction &I) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return 0;
  return isa<StoreInst>(I) ? std::optional(1U) : std::nullopt;
}

namespace {

/// Which objects each value may point into. Integers are followed too, since a
/// pointer may pass through one. All global memory is one object, all shared
/// memory another, and each alloca one more.
class PointsTo {
public:
  enum : unsigned { Global, Shared, FirstLocal };
  using Objects = SmallBitVector;

  explicit PointsTo(Function &F);

  /// Never empty.
  Objects reachedBy(const Instruction &Access) const {
    Objects Found = of(Access.getOperand(*addressOperand(Access)));
    return Found.none() ? only(Global) : Found;
  }

  SmallVector<AllocaInst *> Locals;

private:
  Objects only(unsigned Object) const {
    return Objects(FirstLocal + Locals.size()).set(Object);
  }
  Objects of(const Value *V) const;
  bool update(Instruction &I);

  DenseMap<const Value *, Objects> Known;
  /// For each object, where the values in it may point.
  SmallVector<Objects> Contents;
};

} // namespace

PointsTo::PointsTo(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      Locals.push_back(Local);
  for (auto [N, Local] : enumerate(Locals))
    Known[Local] = only(FirstLocal + N);
  Contents.assign(FirstLocal + Locals.size(), only(Global).reset());
  Contents[Global] = Contents[Shared] = only(Global);
  ReversePostOrderTraversal<Function *> Blocks(&F);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        Changed |= update(I);
}

PointsTo::Objects PointsTo::of(const Value *V) const {
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  if (auto *Variable = dyn_cast<GlobalVariable>(V))
    return only(Variable->getAddressSpace() == 3 ? Shared : Global);
  if (isa<Argument>(V))
    return only(Global);
  Objects Result = only(Global).reset();
  if (auto *Expression = dyn_cast<ConstantExpr>(V))
    for (const Value *Operand : Expression->operands())
      Result |= of(Operand);
  return Result;
}

bool PointsTo::update(Instruction &I) {
  Objects Before = of(&I), After = Before;
  bool Changed = false;
  if (std::optional<unsigned> Address = addressOperand(I)) {
    Objects Reached = of(I.getOperand(*Address));
    for (unsigned Object : Reached.set_bits()) {
      Objects Old = Contents[Object];
      for (const Use &Stored : I.operands())
        if (Stored.getOperandNo() != *Address)
          Contents[Object] |= of(Stored);
      Changed |= Old != Contents[Object];
      After |= Contents[Object];
    }
  } else if (isa<GetElementPtrInst>(I)) {
    After |= of(I.getOperand(0));
  } else if (!isa<CmpInst, AllocaInst>(I)) {
    for (const Value *Operand : I.operands())
      After |= of(Operand);
    if (isa<CallInst>(I) && I.getType()->isPointerTy())
      After.set(Global);
  }
  Known[&I] = After;
  return Changed || After != Before;
}

cuda::MemoryUse::MemoryUse(Function &F) {
  PointsTo Analysis(F);
  for (Instruction &I : instructions(F)) {
    if (!addressOperand(I))
      continue;
    PointsTo::Objects Reached = Analysis.reachedBy(I);
    if (Reached[PointsTo::Shared])
      Shared.insert(&I);
    if (Reached.find_last() >= int(PointsTo::FirstLocal))
      Private.insert(&I);
  }
}

namespace {

class AddressLowering {
public:
  AddressLowering(Function &F, const DataSegment &Data, KernelInfo &Info)
      : F(F), DL(F.getParent()->getDataLayout()), Data(Data), Info(Info),
        Analysis(F), B(F.getContext()), Word(B.getInt64Ty()) {}
  void run();

private:
  /// Memory that is contiguous both as integers and in OpenCL.
  struct Space {
    Value *Base;    ///< A pointer in OpenCL.
    Value *Address; ///< The integer for that.
    bool operator==(const Space &Other) const { return Base == Other.Base; }
  };

  void placeShared();
  void placeLocals();
  Value *integerFor(Value *V);
  Value *addressOf(GlobalVariable &V);
  Value *convert(Instruction &I);
  Value *access(Instruction &I, const Space &In);
  Value *lowerAccess(Instruction &I);

  Function &F;
  const DataLayout &DL;
  const DataSegment &Data;
  KernelInfo &Info;
  PointsTo Analysis;
  IRBuilder<> B;
  IntegerType *Word;
  SmallVector<Space> Spaces; ///< For each of the analysis' objects.
  DenseMap<Value *, Value *> Integers;
};

} // namespace

void AddressLowering::placeShared() {
  SmallSetVector<Value *, 16> Used;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (isa<ConstantExpr, GlobalVariable>(Operand))
        Used.insert(Operand);
  for (size_t N = 0; N < Used.size(); ++N)
    if (auto *Expression = dyn_cast<ConstantExpr>(Used[N]))
      Used.insert(Expression->op_begin(), Expression->op_end());
  uint64_t &Size = Info.SharedBytes;
  for (Value *V : Used)
    if (auto *Variable = dyn_cast<GlobalVariable>(V);
        Variable && Variable->getAddressSpace() == 3 &&
        !Variable->isDeclaration()) {
      Size = alignTo(Size, DL.getPreferredAlign(Variable));
      Integers[Variable] = B.getInt64(SharedWindow + Size);
      Size += DL.getTypeAllocSize(Variable->getValueType());
    }
  Size = alignTo(Size, 16);
}

/// An alloca stays apart, so that the driver can keep it in registers, unless
/// some access may also reach another object. Those share one frame.
void AddressLowering::placeLocals() {
  PointsTo::Objects InFrame(PointsTo::FirstLocal + Analysis.Locals.size());
  for (Instruction &I : instructions(F))
    if (addressOperand(I) && Analysis.reachedBy(I).count() > 1)
      InFrame |= Analysis.reachedBy(I);
  uint64_t &Size = Info.PrivateBytes;
  auto SpaceFrom = [&](uint64_t Start) {
    Size = alignTo(Size, 8);
    return Space{B.CreateAlloca(ArrayType::get(
                     Word, std::max<uint64_t>((Size - Start) / 8, 1))),
                 B.getInt64(PrivateWindow + Start)};
  };
  auto Place = [&](AllocaInst *Local) {
    uint64_t Start = alignTo(Size, std::max(Local->getAlign(), Align(8)));
    Integers[Local] = B.getInt64(PrivateWindow + Start);
    Size = Start + *Local->getAllocationSize(DL);
    return Start;
  };
  for (auto [N, Local] : enumerate(Analysis.Locals))
    if (InFrame[PointsTo::FirstLocal + N])
      Place(Local);
  Space Frame = SpaceFrom(0);
  for (auto [N, Local] : enumerate(Analysis.Locals))
    Spaces.push_back(
        InFrame[PointsTo::FirstLocal + N] ? Frame : SpaceFrom(Place(Local)));
}

Value *AddressLowering::addressOf(GlobalVariable &V) {
  if (V.getName() == SchedulerTables)
    return B.CreateAdd(F.getArg(TablesOffset), B.getInt64(SharedWindow));
  // All dynamic shared arrays start at the same place.
  if (V.getAddressSpace() == 3)
    return B.getInt64(SharedWindow + Info.SharedBytes);
  return B.CreateAdd(F.getArg(DataAddress),
                     B.getInt64(Data.Offsets.lookup(V.getName())));
}

/// What stands for \p V from now on. Constants are computed at B's place.
Value *AddressLowering::integerFor(Value *V) {
  if (Value *Known = Integers.lookup(V))
    return Known;
  if (auto *Variable = dyn_cast<GlobalVariable>(V))
    return addressOf(*Variable);
  if (auto *Expression = dyn_cast<ConstantExpr>(V)) {
    Instruction *Expanded = B.Insert(Expression->getAsInstruction());
    IRBuilder<>::InsertPointGuard Resume(B);
    B.SetInsertPoint(Expanded);
    Value *Result = convert(*Expanded);
    if (!Result)
      return Expanded;
    Expanded->eraseFromParent();
    return Result;
  }
  // What is left is null, undefined, or a function that is never called.
  return V->getType()->isPointerTy() ? B.getInt64(isa<Function>(V)) : V;
}

Value *AddressLowering::access(Instruction &I, const Space &In) {
  unsigned Index = *addressOperand(I);
  Value *At = B.CreatePtrAdd(
      In.Base, B.CreateSub(integerFor(I.getOperand(Index)), In.Address));
  Value *Stored = isa<LoadInst>(I) ? nullptr : integerFor(I.getOperand(!Index));
  Type *T = Stored                       ? Stored->getType()
            : I.getType()->isPointerTy() ? Word
                                         : I.getType();
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return B.CreateAtomicRMW(Update->getOperation(), At, Stored, {}, Relaxed);
  if (isa<AtomicCmpXchgInst>(I))
    return B.CreateExtractValue(
        B.CreateAtomicCmpXchg(At, Stored, integerFor(I.getOperand(2)), {},
                              Relaxed, Relaxed),
        0);
  // Only the arena is sure to be aligned beyond a word.
  Align Alignment = getLoadStoreAlignment(&I);
  if (!(In == Spaces[PointsTo::Global]))
    Alignment = std::min(Alignment, DL.getABITypeAlign(T));
  bool IsVolatile = I.isVolatile() || I.isAtomic();
  if (Stored)
    return B.CreateAlignedStore(Stored, At, Alignment, IsVolatile);
  return B.CreateAlignedLoad(T, At, Alignment, IsVolatile);
}

/// For cmpxchg, the result is only the old value.
Value *AddressLowering::lowerAccess(Instruction &I) {
  SmallVector<Space, 3> Choices;
  PointsTo::Objects Reached = Analysis.reachedBy(I);
  for (unsigned Object : Reached.set_bits())
    // CUDA has no atomics on private memory.
    if (!is_contained(Choices, Spaces[Object]) &&
        (isa<LoadInst, StoreInst>(I) || Object < PointsTo::FirstLocal))
      Choices.push_back(Spaces[Object]);
  if (Choices.size() < 2)
    return access(I, Choices.empty() ? Spaces[PointsTo::Global] : Choices[0]);

  // The choices are in the order of their addresses. Test from the last.
  Value *Address = integerFor(I.getOperand(*addressOperand(I)));
  BasicBlock *Head = I.getParent(), *After = Head->splitBasicBlock(&I);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  SmallVector<Instruction *, 3> Results;
  for (const Space &Choice : reverse(Choices)) {
    BasicBlock *Otherwise = nullptr;
    if (!(Choice == Choices[0])) {
      BasicBlock *Then = BasicBlock::Create(F.getContext(), "", &F, After);
      Otherwise = BasicBlock::Create(F.getContext(), "", &F, After);
      B.CreateCondBr(B.CreateICmpUGE(Address, Choice.Address), Then, Otherwise);
      B.SetInsertPoint(Then);
    }
    Results.push_back(cast<Instruction>(access(I, Choice)));
    B.CreateBr(After);
    if (Otherwise)
      B.SetInsertPoint(Otherwise);
  }
  B.SetInsertPoint(&I);
  if (isa<StoreInst>(I))
    return Results[0];
  PHINode *Result = B.CreatePHI(Results[0]->getType(), Results.size());
  for (Instruction *Each : Results)
    Result->addIncoming(Each, Each->getParent());
  return Result;
}

/// The replacement of \p I, or null if it stays.
Value *AddressLowering::convert(Instruction &I) {
  bool IsPointer = I.getType()->isPointerTy();
  if (addressOperand(I))
    return lowerAccess(I);
  if (isa<AllocaInst>(I))
    return Integers.lookup(&I);
  if (isa<PHINode>(I))
    return B.CreatePHI(IsPointer ? Word : I.getType(), I.getNumOperands());
  if (isa<ExtractValueInst>(I) && isa<AtomicCmpXchgInst>(I.getOperand(0)))
    return integerFor(I.getOperand(0));
  if (auto *Call = dyn_cast<CallInst>(&I); Call && IsPointer) {
    assert(Call->getCalledFunction()->getName() == ConsoleMarker);
    Info.Flags |= cuda::abi::KernelReports;
    return F.getArg(ArenaAddress);
  }
  auto Operand = [&](unsigned N) { return integerFor(I.getOperand(N)); };
  if (auto *Test = dyn_cast<ICmpInst>(&I))
    return B.CreateICmp(Test->getPredicate(), Operand(0), Operand(1));
  if (isa<PtrToIntInst>(I) || (IsPointer && isa<CastInst, FreezeInst>(I)))
    return B.CreateZExtOrTrunc(Operand(0), IsPointer ? Word : I.getType());
  if (IsPointer && isa<SelectInst>(I))
    return B.CreateSelect(Operand(0), Operand(1), Operand(2));
  for (Use &Each : I.operands())
    if (!Each->getType()->isPointerTy())
      Each.set(integerFor(Each));
  if (isa<GetElementPtrInst>(I))
    return B.CreateAdd(Operand(0), emitGEPOffset(&B, DL, &I));
  return nullptr;
}

void AddressLowering::run() {
  SmallVector<Instruction *> Original;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    append_range(Original, make_pointer_range(*Block));
  B.SetInsertPoint(&F.front(), F.front().begin());
  Spaces = {{F.getArg(ArenaBuffer), F.getArg(ArenaAddress)},
            {F.getArg(F.arg_size() - 1), B.getInt64(SharedWindow)}};
  placeShared();
  placeLocals();

  SmallVector<Instruction *> Replaced;
  for (Instruction *I : Original) {
    B.SetInsertPoint(I);
    if (Value *Result = convert(*I)) {
      Integers[I] = Result;
      Replaced.push_back(I);
    }
  }
  for (Instruction *I : Replaced)
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      auto *New = cast<PHINode>(Integers[Phi]);
      for (auto [Option, From] : zip(Phi->incoming_values(), Phi->blocks())) {
        B.SetInsertPoint(From->getTerminator());
        int Same = New->getBasicBlockIndex(From);
        New->addIncoming(
            Same < 0 ? integerFor(Option) : New->getIncomingValue(Same), From);
      }
    }
  for (Instruction *I : Replaced)
    I->dropAllReferences();
  for (Instruction *I : Replaced)
    I->eraseFromParent();
}

void cuda::lowerAddresses(Function &F, const DataSegment &Data,
                          KernelInfo &Info) {
  removeUnreachableBlocks(F);
  AddressLowering(F, Data, Info).run();
}
