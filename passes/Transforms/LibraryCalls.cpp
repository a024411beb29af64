//===- LibraryCalls.cpp - Small functions of the C library ----------------===//
//
// Spells out the functions of glibc whose results follow from their arguments,
// or from a table: the generators that keep their state in the caller's memory,
// and <ctype.h>. The guard tests that the program has not replaced them.
//
//===----------------------------------------------------------------------===//

#include "Scratch/Placeholders.h"
#include "Transforms/Transforms.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

namespace {

enum class LibraryFunction { None, RandR, Rand48, ChangeCase, Classify, Table };

} // namespace

/// POSIX fixes these, until the program calls lcong48.
static constexpr uint64_t Multiplier48 = 0x5DEECE66D, Addend48 = 0xB;

/// The class's bit in glibc's table, on a little-endian processor.
static unsigned classMask(StringRef Name) {
  return StringSwitch<unsigned>(Name)
      .Case("isupper", 0x100)
      .Case("islower", 0x200)
      .Case("isalpha", 0x400)
      .Case("isdigit", 0x800)
      .Case("isxdigit", 0x1000)
      .Case("isspace", 0x2000)
      .Case("isprint", 0x4000)
      .Case("isgraph", 0x8000)
      .Case("isblank", 0x1)
      .Case("iscntrl", 0x2)
      .Case("ispunct", 0x4)
      .Case("isalnum", 0x8)
      .Default(0);
}

static LibraryFunction classify(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclarationForLinker() || Call.arg_size() > 1 ||
      !Triple(Call.getModule()->getTargetTriple()).isOSGlibc() ||
      !Call.getDataLayout().isLittleEndian())
    return LibraryFunction::None;
  StringRef Name = Callee->getName();
  Type *Result = Call.getType();
  if (Call.arg_empty())
    return Name.starts_with("__ctype_") && Name.ends_with("_loc")
               ? LibraryFunction::Table
               : LibraryFunction::None;
  Type *Argument = Call.getArgOperand(0)->getType();
  if (Argument->isPointerTy() && Name == "rand_r" && Result->isIntegerTy(32))
    return LibraryFunction::RandR;
  if (Argument->isPointerTy() &&
      (Name == "erand48" ? Result->isDoubleTy()
                         : (Name == "nrand48" || Name == "jrand48") &&
                               Result->isIntegerTy(64)))
    return LibraryFunction::Rand48;
  if (!Argument->isIntegerTy(32) || Result != Argument)
    return LibraryFunction::None;
  if (Name == "toupper" || Name == "tolower")
    return LibraryFunction::ChangeCase;
  return classMask(Name) ? LibraryFunction::Classify : LibraryFunction::None;
}

bool offload::isLoweredLibraryCall(const CallInst &Call) {
  return classify(Call) != LibraryFunction::None;
}

/// Three steps of a congruential generator give 11, 10 and 10 bits.
static Value *lowerRandR(IRBuilder<> &B, Value *Seed) {
  Value *State = B.CreateLoad(B.getInt32Ty(), Seed), *Result = B.getInt32(0);
  for (unsigned Bits : {11, 10, 10}) {
    State = B.CreateAdd(B.CreateMul(State, B.getInt32(1103515245)),
                        B.getInt32(12345));
    Value *Part = B.CreateAnd(B.CreateLShr(State, 16), (1 << Bits) - 1);
    Result = B.CreateOr(B.CreateShl(Result, Bits), Part);
  }
  B.CreateStore(State, Seed);
  return Result;
}

static Value *lowerRand48(IRBuilder<> &B, StringRef Name, Value *Seed) {
  Type *Short = B.getInt16Ty(), *Word = B.getInt64Ty();
  auto Part = [&](unsigned Index) {
    return B.CreateConstInBoundsGEP1_32(Short, Seed, Index);
  };
  Value *State = B.getInt64(0);
  for (unsigned Index : {0, 1, 2})
    State = B.CreateOr(
        State, B.CreateShl(B.CreateZExt(B.CreateLoad(Short, Part(Index)), Word),
                           16 * Index));
  State = B.CreateAdd(B.CreateMul(State, B.getInt64(Multiplier48)),
                      B.getInt64(Addend48));
  State = B.CreateAnd(State, maskTrailingOnes<uint64_t>(48));
  for (unsigned Index : {0, 1, 2}) {
    Value *Piece = B.CreateTrunc(B.CreateLShr(State, 16 * Index), Short);
    B.CreateStore(Piece, Part(Index));
  }
  if (Name == "erand48")
    return B.CreateFMul(B.CreateUIToFP(State, B.getDoubleTy()),
                        ConstantFP::get(B.getDoubleTy(), 0x1p-48));
  if (Name == "nrand48")
    return B.CreateLShr(State, 17);
  return B.CreateAShr(B.CreateShl(State, 16), 32);
}

/// One step from zero gives the addend, and one from one the multiplier too.
static void requireUsualRand48(Function &Step, Scratch &U) {
  IRBuilder<> B(Step.getContext());
  Function *Probe =
      U.createHelper(FunctionType::get(B.getInt1Ty(), false), "offload.rand48");
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Probe));
  Value *State = B.CreateAlloca(B.getInt64Ty()), *IsUsual = B.getTrue();
  for (uint64_t Seed : {0, 1}) {
    B.CreateStore(B.getInt64(Seed), State);
    B.CreateCall(&Step, State);
    IsUsual = B.CreateAnd(
        IsUsual, B.CreateICmpEQ(B.CreateLoad(B.getInt64Ty(), State),
                                B.getInt64(Seed * Multiplier48 + Addend48)));
  }
  B.CreateRet(IsUsual);
  B.SetInsertPoint(U.prologue().getTerminator());
  RequireCall::create(B, B.CreateCall(Probe), RequireKind::Library);
}

/// Where the calling thread keeps the pointer to one of its locale's tables.
static Value *tablePointer(StringRef Getter, Scratch &U) {
  IRBuilder<> B(U.prologue().getTerminator());
  CallInst *Call = B.CreateCall(
      U.function().getParent()->getOrInsertFunction(Getter, B.getPtrTy()));
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

/// The tables run from -128 to 255. Any other character is left to the library.
static Value *lookUp(IRBuilder<> &B, StringRef Getter, Type *Entry,
                     Value *Character, Scratch &U) {
  Value *Index = B.CreateAdd(Character, B.getInt32(128));
  CheckCall::create(B, B.CreateICmpULT(Index, B.getInt32(384)),
                    CheckKind::Assumed);
  Value *Table = B.CreateLoad(B.getPtrTy(), tablePointer(Getter, U));
  return B.CreateLoad(Entry, B.CreateInBoundsGEP(Entry, Table, Character));
}

Expected<bool> offload::lowerLibraryCalls(Scratch &U) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(U.function()))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && isLoweredLibraryCall(*Call))
      Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    IRBuilder<> B(Call);
    Function *Callee = Call->getCalledFunction();
    StringRef Name = Callee->getName();
    LibraryFunction Which = classify(*Call);
    bool IsNew = Which != LibraryFunction::Table &&
                 U.Speculated.MathFunctions.insert(Callee);
    Value *Result = nullptr, *Argument = Call->getOperand(0);
    if (Which == LibraryFunction::Table) {
      Result = tablePointer(Name, U);
    } else if (Which == LibraryFunction::RandR) {
      Result = lowerRandR(B, Argument);
    } else if (Which == LibraryFunction::Rand48) {
      Result = lowerRand48(B, Name, Argument);
      if (IsNew)
        requireUsualRand48(*Callee, U);
    } else if (Which == LibraryFunction::ChangeCase) {
      Result = lookUp(B, ("__ctype_" + Name + "_loc").str(), B.getInt32Ty(),
                      Argument, U);
    } else {
      Value *Classes = lookUp(B, "__ctype_b_loc", B.getInt16Ty(), Argument, U);
      Result =
          B.CreateZExt(B.CreateAnd(Classes, classMask(Name)), B.getInt32Ty());
    }
    Call->replaceAllUsesWith(Result);
    Call->eraseFromParent();
    U.Speculated.HasRarePaths =
        true; // The serial loop may call the program's own.
  }
  return !Calls.empty();
}
