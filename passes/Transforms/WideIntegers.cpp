//===- WideIntegers.cpp - __int128 as pairs of words ----------------------===//
//
// Random generators, hashes and modular arithmetic take 128-bit products, which
// OpenCL lacks. Each operation is rewritten on the low and the high word. A
// value that some other operation still needs whole stays, and refuses the
// nest.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Transforms.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;
using namespace offload;

namespace {

struct Pair {
  Value *Low, *High;
};

class WideLowering {
public:
  explicit WideLowering(Scratch &U) : U(U), B(U.function().getContext()) {}
  void run();

private:
  Value *word(uint64_t Number) { return B.getInt64(Number); }
  Value *carry(Value *Condition) {
    return B.CreateZExt(Condition, B.getInt64Ty());
  }
  Value *highAddress(Value *Address) {
    return B.CreateInBoundsPtrAdd(Address, word(8));
  }
  Pair pairOf(Value *V);
  Value *highProduct(Value *X, Value *Y);
  Pair shift(unsigned Opcode, Pair X, Value *Amount);
  std::optional<Pair> lowerBinary(BinaryOperator &I);
  std::optional<Pair> lowerWide(Instruction &I);
  Value *lowerUse(Instruction &I);

  Scratch &U;
  IRBuilder<> B;
  DenseMap<Value *, Pair> Pairs;
};

} // namespace

static bool isWide(const Value *V) { return V->getType()->isIntegerTy(128); }

Pair WideLowering::pairOf(Value *V) {
  if (auto Known = Pairs.find(V); Known != Pairs.end())
    return Known->second;
  IRBuilderBase::InsertPointGuard Keep(B);
  if (U.isInvariant(V))
    B.SetInsertPoint(U.prologue().getTerminator());
  return {B.CreateTrunc(V, B.getInt64Ty()),
          B.CreateTrunc(B.CreateLShr(V, 64), B.getInt64Ty())};
}

Value *WideLowering::highProduct(Value *X, Value *Y) {
  auto Low = [&](Value *V) { return B.CreateAnd(V, UINT32_MAX); };
  auto High = [&](Value *V) { return B.CreateLShr(V, 32); };
  Value *X0 = Low(X), *X1 = High(X), *Y0 = Low(Y), *Y1 = High(Y);
  Value *Bottom = High(B.CreateMul(X0, Y0));
  Value *First = B.CreateAdd(B.CreateMul(X1, Y0), Bottom);
  Value *Rest = Low(First);
  Value *Second = B.CreateAdd(B.CreateMul(X0, Y1), Rest);
  Value *Top = B.CreateMul(X1, Y1);
  Top = B.CreateAdd(Top, High(First));
  return B.CreateAdd(Top, High(Second));
}

Pair WideLowering::shift(unsigned Opcode, Pair X, Value *Amount) {
  Value *Bits = B.CreateAnd(Amount, 63);
  Value *IsFar = B.CreateIsNotNull(B.CreateAnd(Amount, 64));
  bool Left = Opcode == Instruction::Shl;
  Value *Leading = Left ? X.Low : X.High, *Trailing = Left ? X.High : X.Low;
  auto Forward = Left ? Instruction::Shl : Instruction::LShr;
  auto Backward = Left ? Instruction::LShr : Instruction::Shl;
  // In two steps, since a shift by 64 is undefined.
  Value *Spilled = B.CreateBinOp(Backward, Leading, word(1));
  Spilled = B.CreateBinOp(Backward, Spilled, B.CreateXor(Bits, 63));
  Value *Mixed = B.CreateOr(B.CreateBinOp(Forward, Trailing, Bits), Spilled);
  Value *Moved = B.CreateBinOp(Instruction::BinaryOps(Opcode), Leading, Bits);
  Value *Fill =
      Opcode == Instruction::AShr ? B.CreateAShr(X.High, 63) : word(0);
  Leading = B.CreateSelect(IsFar, Fill, Moved);
  Trailing = B.CreateSelect(IsFar, Moved, Mixed);
  return Left ? Pair{Leading, Trailing} : Pair{Trailing, Leading};
}

std::optional<Pair> WideLowering::lowerBinary(BinaryOperator &I) {
  Pair X = pairOf(I.getOperand(0)), Y = pairOf(I.getOperand(1));
  if (I.isShift())
    return shift(I.getOpcode(), X, Y.Low);
  Value *Low = B.CreateBinOp(I.getOpcode(), X.Low, Y.Low);
  if (I.getOpcode() == Instruction::Mul) {
    Value *High = highProduct(X.Low, Y.Low);
    High = B.CreateAdd(High, B.CreateMul(X.Low, Y.High));
    return Pair{Low, B.CreateAdd(High, B.CreateMul(X.High, Y.Low))};
  }
  Value *High = B.CreateBinOp(I.getOpcode(), X.High, Y.High);
  if (I.getOpcode() == Instruction::Add)
    return Pair{Low, B.CreateAdd(High, carry(B.CreateICmpULT(Low, X.Low)))};
  if (I.getOpcode() == Instruction::Sub)
    return Pair{Low, B.CreateSub(High, carry(B.CreateICmpULT(X.Low, Y.Low)))};
  assert(I.isBitwiseLogicOp() && "divisions have been expanded");
  return Pair{Low, High};
}

std::optional<Pair> WideLowering::lowerWide(Instruction &I) {
  Type *Word = B.getInt64Ty();
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return lowerBinary(*Binary);
  if (isa<PHINode>(I)) {
    if (I.getParent() == U.root().getHeader())
      return std::nullopt;
    return Pair{B.CreatePHI(Word, 2), B.CreatePHI(Word, 2)};
  }
  Value *First = I.getOperand(0);
  if (isa<ZExtInst, SExtInst>(I) &&
      First->getType()->getIntegerBitWidth() <= 64) {
    Value *Low = B.CreateIntCast(First, Word, isa<SExtInst>(I));
    return Pair{Low, isa<SExtInst>(I) ? B.CreateAShr(Low, 63) : word(0)};
  }
  if (isa<SelectInst>(I)) {
    Pair X = pairOf(I.getOperand(1)), Y = pairOf(I.getOperand(2));
    return Pair{B.CreateSelect(First, X.Low, Y.Low),
                B.CreateSelect(First, X.High, Y.High)};
  }
  if (isa<FreezeInst>(I)) {
    Pair X = pairOf(First);
    return Pair{B.CreateFreeze(X.Low), B.CreateFreeze(X.High)};
  }
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple()) {
    Align Each = std::min(Load->getAlign(), Align(8));
    return Pair{B.CreateAlignedLoad(Word, First, Each),
                B.CreateAlignedLoad(Word, highAddress(First), Each)};
  }
  if (auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && Call->getIntrinsicID() == Intrinsic::ctlz) {
    Pair X = pairOf(First);
    Value *IsShort = B.CreateIsNull(X.High);
    Value *Zeros = B.CreateBinaryIntrinsic(
        Intrinsic::ctlz, B.CreateSelect(IsShort, X.Low, X.High), B.getFalse());
    return Pair{B.CreateAdd(Zeros, B.CreateShl(carry(IsShort), 6)), word(0)};
  }
  return std::nullopt;
}

/// For an instruction that takes a wide value and gives none.
Value *WideLowering::lowerUse(Instruction &I) {
  Pair X = pairOf(I.getOperand(0));
  if (isa<TruncInst>(I) && I.getType()->getIntegerBitWidth() <= 64)
    return B.CreateTrunc(X.Low, I.getType());
  if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isSimple()) {
    Align Each = std::min(Store->getAlign(), Align(8));
    B.CreateAlignedStore(X.Low, Store->getPointerOperand(), Each);
    return B.CreateAlignedStore(X.High, highAddress(Store->getPointerOperand()),
                                Each);
  }
  auto *Test = dyn_cast<ICmpInst>(&I);
  if (!Test)
    return nullptr;
  Pair Y = pairOf(I.getOperand(1));
  Value *ByLow = B.CreateICmp(Test->isSigned() ? Test->getUnsignedPredicate()
                                               : Test->getPredicate(),
                              X.Low, Y.Low);
  Value *ByHigh = B.CreateICmp(Test->getPredicate(), X.High, Y.High);
  return B.CreateSelect(B.CreateICmpEQ(X.High, Y.High), ByLow, ByHigh);
}

void WideLowering::run() {
  SmallVector<PHINode *> Phis;
  for (Instruction *I : U.body()) {
    B.SetInsertPoint(I);
    if (isWide(I)) {
      if (std::optional<Pair> Words = lowerWide(*I)) {
        Pairs[I] = *Words;
        if (auto *Phi = dyn_cast<PHINode>(I))
          Phis.push_back(Phi);
      }
    } else if (I->getNumOperands() && isWide(I->getOperand(0))) {
      if (Value *Lowered = lowerUse(*I)) {
        I->replaceAllUsesWith(Lowered);
        I->eraseFromParent();
      }
    }
  }
  for (PHINode *Phi : Phis)
    for (auto [Option, From] : zip(Phi->incoming_values(), Phi->blocks())) {
      B.SetInsertPoint(From->getTerminator());
      Pair Words = pairOf(Option);
      cast<PHINode>(Pairs[Phi].Low)->addIncoming(Words.Low, From);
      cast<PHINode>(Pairs[Phi].High)->addIncoming(Words.High, From);
    }
}

Expected<bool> offload::splitWideIntegers(Scratch &U) {
  SmallVector<Instruction *> Body = U.body();
  if (!U.layout().isLittleEndian() || none_of(Body, [](Instruction *I) {
        return isWide(I) || any_of(I->operands(), isWide);
      }))
    return false;
  for (Instruction *I : Body) {
    if (!isWide(I) || !I->isIntDivRem())
      continue;
    if (is_contained({Instruction::UDiv, Instruction::SDiv}, I->getOpcode()))
      expandDivision(cast<BinaryOperator>(I));
    else
      expandRemainder(cast<BinaryOperator>(I));
  }
  U.refresh();
  WideLowering(U).run();
  return true;
}
