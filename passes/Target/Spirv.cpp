//===- Spirv.cpp - Kernels for OpenCL devices -----------------------------===//
//
// The driver optimises, so nothing here does: LLVM's optimiser would introduce
// types and intrinsics that SPIR-V 1.2 lacks.
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Kernel/Kernels.h"
#include "Support/Cleanup.h"
#include "Support/Compat.h"
#include "Support/Math.h"
#include "Target/Backend.h"
#include "Target/Targets.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace offload;

/// Calls an OpenCL built-in by its mangled name; Parameters is that of the
/// types.
static Value *callBuiltin(IRBuilder<> &B, StringRef Name, StringRef Parameters,
                          Type *Result, ArrayRef<Value *> Arguments) {
  CallInst *Call = callPure(B, "_Z" + Twine(Name.size()) + Name + Parameters,
                            Result, Arguments);
  Call->setCallingConv(CallingConv::SPIR_FUNC);
  Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
  return Call;
}

static Value *callMath(IRBuilder<> &B, StringRef Name, CallInst &Like) {
  SmallVector<Value *, 3> Arguments(Like.args());
  std::string Parameters;
  for (Value *V : Arguments)
    Parameters += V->getType()->isFloatTy()    ? 'f'
                  : V->getType()->isDoubleTy() ? 'd'
                                               : 'i';
  return callBuiltin(B, Name, Parameters, Like.getType(), Arguments);
}

static Value *lowerOverflow(IRBuilder<> &B, BinaryOpIntrinsic &Call) {
  Value *Left = Call.getLHS(), *Right = Call.getRHS();
  Value *Result = B.CreateBinOp(Call.getBinaryOp(), Left, Right),
        *Wraps = nullptr;
  Type *T = Left->getType();
  bool Adds = Call.getBinaryOp() == Instruction::Add;
  if (Call.getBinaryOp() == Instruction::Mul) {
    unsigned Width = Log2_32(T->getIntegerBitWidth() / 8);
    std::string Parameters(2, (Call.isSigned() ? "csil" : "htjm")[Width]);
    Value *High = callBuiltin(B, "mul_hi", Parameters, T, {Left, Right});
    Wraps = B.CreateICmpNE(
        High, Call.isSigned()
                  ? B.CreateAShr(Result, T->getIntegerBitWidth() - 1)
                  : Constant::getNullValue(T));
  } else if (Call.isSigned()) {
    Value *Moved =
        Adds ? B.CreateICmpSLT(Result, Left) : B.CreateICmpSGT(Result, Left);
    Wraps = B.CreateXor(Moved, B.CreateIsNeg(Right));
  } else {
    Wraps = Adds ? B.CreateICmpULT(Result, Left) : B.CreateICmpULT(Left, Right);
  }
  if (isa<WithOverflowInst>(Call))
    return B.CreateInsertValue(
        B.CreateInsertValue(PoisonValue::get(Call.getType()), Result, 0), Wraps,
        1);
  Value *Limit =
      Adds ? Constant::getAllOnesValue(T) : Constant::getNullValue(T);
  if (Call.isSigned()) // It wrapped to the opposite sign.
    Limit = B.CreateXor(B.CreateAShr(Result, T->getIntegerBitWidth() - 1),
                        APInt::getSignedMinValue(T->getIntegerBitWidth()));
  return B.CreateSelect(Wraps, Limit, Result);
}

static Value *lowerClassTest(IRBuilder<> &B, Value *X, FPClassTest Classes) {
  const fltSemantics &Format = X->getType()->getFltSemantics();
  Value *Bits =
      B.CreateBitCast(X, B.getIntNTy(X->getType()->getScalarSizeInBits()));
  APInt Sign = APInt::getSignMask(Bits->getType()->getIntegerBitWidth());
  APInt Zero = Sign - Sign,
        Normal = APFloat::getSmallestNormalized(Format).bitcastToAPInt();
  APInt Infinity = APFloat::getInf(Format).bitcastToAPInt();
  APInt Quiet = APFloat::getQNaN(Format).bitcastToAPInt();
  const std::tuple<FPClassTest, FPClassTest, APInt, APInt> Ranges[] = {
      {fcPosZero, fcNegZero, Zero, Zero + 1},
      {fcPosSubnormal, fcNegSubnormal, Zero + 1, Normal},
      {fcPosNormal, fcNegNormal, Normal, Infinity},
      {fcPosInf, fcNegInf, Infinity, Infinity + 1},
      {fcSNan, fcSNan, Infinity + 1, Quiet},
      {fcQNan, fcQNan, Quiet, Sign}};
  Value *Result = B.getFalse();
  for (const auto &[Positive, Negative, First, End] : Ranges)
    for (const auto &[Class, Start] :
         {std::pair(Positive, First), std::pair(Negative, First | Sign)})
      if (Classes & Class)
        Result = B.CreateOr(B.CreateICmpULT(B.CreateSub(Bits, B.getInt(Start)),
                                            B.getInt(End - First)),
                            Result);
  return Result;
}

static Value *lowerBits(IRBuilder<> &B, CallInst &Call) {
  Value *X = Call.getArgOperand(0);
  unsigned Width = X->getType()->getIntegerBitWidth();
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (Id == Intrinsic::fshl || Id == Intrinsic::fshr) {
    Value *Low = Call.getArgOperand(1);
    Value *Shift = B.CreateAnd(Call.getArgOperand(2), Width - 1);
    Value *Rest = B.CreateXor(Shift, Width - 1);
    if (Id == Intrinsic::fshl)
      return B.CreateOr(B.CreateShl(X, Shift),
                        B.CreateLShr(B.CreateLShr(Low, 1), Rest));
    return B.CreateOr(B.CreateShl(B.CreateShl(X, 1), Rest),
                      B.CreateLShr(Low, Shift));
  }
  // Swaps halves, then quarters, down to bytes or bits.
  for (unsigned Part = Width / 2; Part >= (Id == Intrinsic::bswap ? 8U : 1U);
       Part /= 2) {
    APInt Low = APInt::getSplat(Width, APInt::getLowBitsSet(2 * Part, Part));
    X = B.CreateOr(B.CreateShl(B.CreateAnd(X, Low), Part),
                   B.CreateAnd(B.CreateLShr(X, Part), Low));
  }
  return X;
}

static Value *lowerBarrier(IRBuilder<> &B, bool AllMemory) {
  constexpr unsigned LocalMemoryFence = 1, GlobalMemoryFence = 2;
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      "_Z7barrierj", B.getVoidTy(), B.getInt32Ty());
  CallInst *Call =
      B.CreateCall(Callee, B.getInt32(LocalMemoryFence |
                                      (AllMemory ? GlobalMemoryFence : 0)));
  Call->setCallingConv(CallingConv::SPIR_FUNC);
  Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
  Call->getCalledFunction()->setConvergent();
  return Call;
}

static Value *lowerCall(IRBuilder<> &B, CallInst &Call) {
  Function *Callee = Call.getCalledFunction();
  if (std::optional<StringRef> Name = neutralMathName(*Callee))
    return callMath(B, *Name, Call);
  StringRef Query = StringSwitch<StringRef>(Callee->getName())
                        .Case(neutral::ThreadIndex, "get_global_id")
                        .Case(neutral::ThreadCount, "get_global_size")
                        .Case(neutral::GroupIndex, "get_group_id")
                        .Case(neutral::GroupCount, "get_num_groups")
                        .Case(neutral::GroupSize, "get_local_size")
                        .Case(neutral::PlaceInGroup, "get_local_id")
                        .Default("");
  if (!Query.empty())
    return callBuiltin(B, Query, "j", Call.getType(), Call.getArgOperand(0));
  if (Callee->getName() == neutral::Barrier)
    return lowerBarrier(B, cast<Constant>(Call.getArgOperand(0))->isOneValue());
  // OpenCL promises no order between work-groups.
  if (Callee->getName() == neutral::IsLastGroup)
    return B.getFalse();
  if (auto *Checked = dyn_cast<BinaryOpIntrinsic>(&Call))
    return lowerOverflow(B, *Checked);
  switch (Call.getIntrinsicID()) {
  case Intrinsic::copysign:
    return callMath(B, "copysign", Call);
  case Intrinsic::is_fpclass:
    return lowerClassTest(
        B, Call.getArgOperand(0),
        FPClassTest(cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue()));
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return lowerBits(B, Call);
  default:
    return nullptr;
  }
}

/// Floating-point atomics are an extension.
static void expandAtomicAdd(AtomicRMWInst &Add) {
  BasicBlock *Before = Add.getParent();
  BasicBlock *Loop = Before->splitBasicBlock(&Add);
  BasicBlock *After = Loop->splitBasicBlock(Add.getNextNode());
  IRBuilder<> B(Before->getTerminator());
  Type *Bits = B.getIntNTy(Add.getType()->getScalarSizeInBits());
  Value *First =
      B.CreateLoad(Bits, Add.getPointerOperand(), /*isVolatile=*/true);
  B.SetInsertPoint(&Add);
  PHINode *Old = B.CreatePHI(Bits, 2);
  Value *Sum =
      B.CreateFAdd(B.CreateBitCast(Old, Add.getType()), Add.getValOperand());
  Value *Found = B.CreateExtractValue(
      B.CreateAtomicCmpXchg(Add.getPointerOperand(), Old,
                            B.CreateBitCast(Sum, Bits), Add.getAlign(),
                            Add.getOrdering(), Add.getOrdering()),
      0);
  Old->addIncoming(First, Before);
  Old->addIncoming(Found, Loop);
  ReplaceInstWithInst(
      Loop->getTerminator(),
      BranchInst::Create(After, Loop, B.CreateICmpEQ(Found, Old)));
  Add.eraseFromParent();
}

/// Subgroups are optional in OpenCL, and their size varies. So values go
/// through shared memory.
static void expandShuffles(Function &F) {
  Value *Words = nullptr;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !is_contained({neutral::Shuffle32, neutral::Shuffle64},
                               Call->getCalledFunction()->getName()))
      continue;
    IRBuilder<> B(Call);
    Type *Word = B.getInt64Ty();
    if (!Words)
      Words = sharedArray(F, Word, neutral::LargestGroup);
    Value *Thread = callBuiltin(B, "get_local_id", "j", Word, B.getInt32(0));
    Value *Other = B.CreateOr(B.CreateAnd(Thread, -int64_t(neutral::Subgroup)),
                              B.CreateZExt(Call->getArgOperand(1), Word));
    B.CreateStore(B.CreateZExt(Call->getArgOperand(0), Word),
                  B.CreateInBoundsGEP(Word, Words, Thread));
    lowerBarrier(B, /*AllMemory=*/false);
    Value *Taken = B.CreateLoad(Word, B.CreateInBoundsGEP(Word, Words, Other));
    lowerBarrier(B, /*AllMemory=*/false);
    Call->replaceAllUsesWith(B.CreateTrunc(Taken, Call->getType()));
    Call->eraseFromParent();
  }
}

static void legalize(Function &F, Cleanup &Passes) {
  expandShuffles(F);
  F.setCallingConv(CallingConv::SPIR_KERNEL);
  Passes.lowerSwitches(F);
  widenOddIntegers(F);
  SyncScope::ID Device = F.getContext().getOrInsertSyncScopeID("device");
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    if (auto *Update = dyn_cast<AtomicRMWInst>(I);
        Update && Update->isFloatingPointOperation())
      expandAtomicAdd(*Update);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropUnknownNonDebugMetadata();
    I.clearSubclassOptionalData();
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      Update->setSyncScopeID(Device);
    if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
      Swap->setSyncScopeID(Device);
    if (isa<FreezeInst>(I)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
  }
  // The back end merges two conversions into one operation on mismatched
  // widths, unless something stands between them.
  for (Instruction &I : instructions(F))
    if (isa<TruncInst, ZExtInst, SExtInst>(I) &&
        isa<TruncInst, ZExtInst, SExtInst>(I.getOperand(0)))
      I.setOperand(0, BinaryOperator::CreateOr(
                          I.getOperand(0),
                          Constant::getNullValue(I.getOperand(0)->getType()),
                          "", I.getIterator()));
  // SPIR-V wants a block after those that dominate it.
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    if (Block != &F.back())
      Block->moveAfter(&F.back());
}

static Expected<std::string> translate(Module &M, StringRef Translator) {
  M.setTargetTriple(TripleName("spir64-unknown-unknown"));
  M.setDataLayout(
      "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-"
      "v512:512-v1024:1024");
  SmallString<128> Input, Output;
  if (std::error_code Code =
          sys::fs::createTemporaryFile("offload", "bc", Input))
    return errorCodeToError(Code);
  FileRemover RemoveInput(Input);
  if (std::error_code Code =
          sys::fs::createTemporaryFile("offload", "spv", Output))
    return errorCodeToError(Code);
  FileRemover RemoveOutput(Output);
  if (Error E = writeToOutput(Input, [&](raw_ostream &OS) {
        WriteBitcodeToFile(M, OS);
        return Error::success();
      }))
    return E;
  std::string Problem;
  if (sys::ExecuteAndWait(Translator,
                          {Translator, "--spirv-max-version=1.2",
                           "--spirv-ext=-all", Input, "-o", Output},
                          std::nullopt, {}, 0, 0, &Problem))
    return createStringError(Translator + " failed" +
                             (Problem.empty() ? "" : ": ") + Problem);
  auto Code = MemoryBuffer::getFile(Output);
  if (!Code)
    return errorCodeToError(Code.getError());
  return (*Code)->getBuffer().str();
}

Expected<std::string> offload::emitSpirv(Module &M, const Options &Opts) {
  Cleanup Passes;
  for (Function &F : M)
    if (!F.isDeclaration())
      legalize(F, Passes);
  replaceCalls(M, lowerCall);
  if (!Opts.StrictFp)
    M.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");
  if (!Opts.SpirvTranslator.empty())
    return translate(M, Opts.SpirvTranslator);
  if (!HasSpirvBackEnd)
    return createStringError(
        "this LLVM needs llvm-spirv from SPIRV-LLVM-Translator; "
        "name it with -offload-spirv-translator");
  auto Machine = selectTarget(M, "spirv64v1.2-unknown-unknown", "", "", {});
  if (!Machine)
    return Machine.takeError();
  (*Machine)->setOptLevel(CodeGenOptLevel::None);
  return generateCode(M, **Machine, CodeGenFileType::ObjectFile);
}
