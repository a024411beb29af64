//===- Legalize.cpp - Leave only scalar loads, stores and operations ------===//
//
// AddressSpaces.cpp turns every pointer into an integer, and must see each
// access. So block moves become accesses, and values of struct type are split
// into their fields.
//
//===----------------------------------------------------------------------===//

#include "Cuda/DeviceCode.h"
#include "Support/Math.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

static void expandBlockMove(MemIntrinsic &Move) {
  constexpr uint64_t MostAccesses = 64;
  IRBuilder<> B(&Move);
  auto *Copy = dyn_cast<MemTransferInst>(&Move);
  Value *From = Move.getArgOperand(1);
  Align Both = std::min(Move.getDestAlign().valueOrOne(), Align(8));
  if (Copy)
    Both = std::min(Both, Copy->getSourceAlign().valueOrOne());
  auto *Size = dyn_cast<ConstantInt>(Move.getLength());
  if (!Size || Size->getZExtValue() / Both.value() > MostAccesses) {
    B.CreateCall(Move.getModule()->getFunction(Copy ? "__offload_move"
                                                    : "__offload_fill"),
                 {B.CreateAddrSpaceCast(Move.getRawDest(), B.getPtrTy()),
                  Copy ? B.CreateAddrSpaceCast(From, B.getPtrTy()) : From,
                  B.CreateZExt(Move.getLength(), B.getInt64Ty())});
    return;
  }
  // All loads come first, since the two sides may overlap.
  SmallVector<std::pair<uint64_t, Value *>> Pieces;
  for (uint64_t At = 0, End = Size->getZExtValue(); At < End;) {
    uint64_t Bytes = std::min(Both.value(), bit_floor(End - At));
    IntegerType *T = B.getIntNTy(8 * Bytes);
    Pieces.emplace_back(
        At,
        Copy ? B.CreateAlignedLoad(T, B.CreatePtrAdd(From, B.getInt64(At)),
                                   Align(Bytes), Move.isVolatile())
             : B.CreateMul(B.CreateZExt(From, T),
                           B.getInt(APInt::getSplat(8 * Bytes, APInt(8, 1)))));
    At += Bytes;
  }
  for (auto [At, Piece] : Pieces)
    B.CreateAlignedStore(
        Piece, B.CreatePtrAdd(Move.getRawDest(), B.getInt64(At)),
        Align(Piece->getType()->getIntegerBitWidth() / 8), Move.isVolatile());
}

void cuda::expandBlockMoves(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Move = dyn_cast<MemIntrinsic>(&I)) {
      expandBlockMove(*Move);
      Move->eraseFromParent();
    }
}

namespace {

/// Replaces each value of struct or array type with its scalars.
class AggregateSplitter {
public:
  explicit AggregateSplitter(Function &F)
      : F(F), DL(F.getParent()->getDataLayout()), B(F.getContext()) {}
  void run();

private:
  using Scalars = SmallVector<Value *, 4>;
  struct Field {
    Type *T;
    uint64_t Offset;
    SmallVector<unsigned, 2> Path;
  };
  SmallVector<Field, 4> fieldsOf(Type *T);
  Scalars scalarsOf(Value *V);
  bool split(Instruction &I, Scalars &Result);

  Function &F;
  const DataLayout &DL;
  IRBuilder<> B;
  DenseMap<Value *, Scalars> Known;
};

} // namespace

SmallVector<AggregateSplitter::Field, 4> AggregateSplitter::fieldsOf(Type *T) {
  if (!T->isAggregateType())
    return {{T, 0, {}}};
  SmallVector<Field, 4> All;
  auto *Struct = dyn_cast<StructType>(T);
  for (unsigned I = 0; Type *Part = ExtractValueInst::getIndexedType(T, I); ++I)
    for (Field &Inner : fieldsOf(Part)) {
      Inner.Offset += Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                             : I * DL.getTypeAllocSize(Part);
      Inner.Path.insert(Inner.Path.begin(), I);
      All.push_back(Inner);
    }
  return All;
}

/// A constant, or the result of a call or of cmpxchg, is taken apart as it is.
AggregateSplitter::Scalars AggregateSplitter::scalarsOf(Value *V) {
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  Scalars Result;
  for (const Field &Each : fieldsOf(V->getType()))
    Result.push_back(Each.Path.empty() ? V
                                       : B.CreateExtractValue(V, Each.Path));
  return Result;
}

bool AggregateSplitter::split(Instruction &I, Scalars &Result) {
  auto IsWithin = [](const Field &Each, ArrayRef<unsigned> Path) {
    return ArrayRef(Each.Path).take_front(Path.size()) == Path;
  };
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Value *Whole = Extract->getAggregateOperand();
    for (auto [Each, V] : zip(fieldsOf(Whole->getType()), scalarsOf(Whole)))
      if (IsWithin(Each, Extract->getIndices()))
        Result.push_back(V);
    return true;
  }
  Type *T = isa<StoreInst>(I) ? getLoadStoreType(&I) : I.getType();
  if (!T->isAggregateType() || !isa<InsertValueInst, SelectInst, FreezeInst,
                                    PHINode, LoadInst, StoreInst>(I))
    return false;
  SmallVector<Scalars, 3> Operands;
  for (Value *Operand : I.operands())
    if (!isa<PHINode>(I))
      Operands.push_back(scalarsOf(Operand));
  unsigned Inserted = 0;
  for (auto [N, Each] : enumerate(fieldsOf(T))) {
    if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      Result.push_back(IsWithin(Each, Insert->getIndices())
                           ? Operands[1][Inserted++]
                           : Operands[0][N]);
    } else if (isa<SelectInst>(I)) {
      Result.push_back(
          B.CreateSelect(Operands[0][0], Operands[1][N], Operands[2][N]));
    } else if (isa<FreezeInst>(I)) {
      Result.push_back(Operands[0][N]);
    } else if (isa<PHINode>(I)) {
      Result.push_back(B.CreatePHI(Each.T, I.getNumOperands()));
    } else {
      Value *At = B.CreatePtrAdd(getLoadStorePointerOperand(&I),
                                 B.getInt64(Each.Offset));
      Align Alignment = commonAlignment(getLoadStoreAlignment(&I), Each.Offset);
      if (isa<LoadInst>(I))
        Result.push_back(
            B.CreateAlignedLoad(Each.T, At, Alignment, I.isVolatile()));
      else
        B.CreateAlignedStore(Operands[0][N], At, Alignment, I.isVolatile());
    }
  }
  return true;
}

void AggregateSplitter::run() {
  SmallVector<Instruction *> Replaced;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      B.SetInsertPoint(&I);
      Scalars Parts;
      if (!split(I, Parts))
        continue;
      if (isa<ExtractValueInst>(I) && !I.getType()->isAggregateType())
        I.replaceAllUsesWith(Parts[0]);
      Known[&I] = Parts;
      Replaced.push_back(&I);
    }
  for (Instruction *I : Replaced)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [Whole, From] : zip(Phi->incoming_values(), Phi->blocks())) {
        B.SetInsertPoint(From->getTerminator());
        for (auto [Part, V] : zip(Known[Phi], scalarsOf(Whole)))
          cast<PHINode>(Part)->addIncoming(V, From);
      }
  // Only a call that is refused anyway can still use one.
  for (Instruction *I : Replaced) {
    if (!I->use_empty())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
}

static bool isInOpenCl(const AtomicRMWInst &Update) {
  return Update.getType()->isIntegerTy() &&
         Update.getOperation() <= AtomicRMWInst::UMin &&
         Update.getOperation() != AtomicRMWInst::Nand;
}

/// Retries a compare-and-swap until no other thread has come between.
static void expandAtomic(AtomicRMWInst &Update) {
  BasicBlock *Before = Update.getParent();
  BasicBlock *Loop = Before->splitBasicBlock(&Update);
  BasicBlock *After = Loop->splitBasicBlock(Update.getNextNode());
  IRBuilder<> B(Before->getTerminator());
  Value *At = Update.getPointerOperand();
  Type *T = Update.getType();
  Type *Bits =
      B.getIntNTy(Update.getModule()->getDataLayout().getTypeSizeInBits(T));
  // A stale value only costs another try.
  Value *First = B.CreateLoad(Bits, At);
  B.SetInsertPoint(&Update);
  PHINode *Expected = B.CreatePHI(Bits, 2);
  Value *Old = B.CreateBitOrPointerCast(Expected, T);
  Value *New = buildAtomicRMWValue(Update.getOperation(), B, Old,
                                   Update.getValOperand());
  Value *Found = B.CreateExtractValue(
      B.CreateAtomicCmpXchg(At, Expected, B.CreateBitOrPointerCast(New, Bits),
                            Update.getAlign(), AtomicOrdering::Monotonic,
                            AtomicOrdering::Monotonic),
      0);
  Expected->addIncoming(First, Before);
  Expected->addIncoming(Found, Loop);
  ReplaceInstWithInst(
      Loop->getTerminator(),
      BranchInst::Create(After, Loop, B.CreateICmpEQ(Found, Expected)));
  Update.replaceAllUsesWith(Old);
  Update.eraseFromParent();
}

void cuda::legalizeOperations(Function &F) {
  removeUnreachableBlocks(F);
  AggregateSplitter(F).run();
  for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
    IRBuilder<> B(I);
    Value *Better = nullptr;
    auto *Extract = dyn_cast<ExtractValueInst>(I);
    auto *Swap =
        Extract ? dyn_cast<AtomicCmpXchgInst>(I->getOperand(0)) : nullptr;
    if (auto *Update = dyn_cast<AtomicRMWInst>(I);
        Update && !isInOpenCl(*Update))
      expandAtomic(*Update);
    else if (Swap && Extract->getIndices()[0] == 1)
      Better = B.CreateICmpEQ(B.CreateExtractValue(Swap, 0),
                              Swap->getCompareOperand());
    else if (I->getOpcode() == Instruction::FRem)
      Better = createMathCall(B, "fmod", {I->getOperand(0), I->getOperand(1)});
    if (Better) {
      I->replaceAllUsesWith(Better);
      I->eraseFromParent();
    }
  }
}
