//===- Legality.cpp - Refuse what no device can run -----------------------===//
//
// Changes nothing. Whatever call, type or operation is left in the nest by now
// must exist on every target, or the nest is refused with a reason that names
// it.
//
//===----------------------------------------------------------------------===//

#include "Region/Callees.h"
#include "Region/KnownCalls.h"
#include "Scratch/Placeholders.h"
#include "Support/Math.h"
#include "Support/Refusal.h"
#include "Support/Source.h"
#include "Transforms/Transforms.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace offload;

static constexpr Intrinsic::ID DeviceIntrinsics[] = {
    Intrinsic::abs,
    Intrinsic::bitreverse,
    Intrinsic::bswap,
    Intrinsic::ceil,
    Intrinsic::copysign,
    Intrinsic::ctlz,
    Intrinsic::ctpop,
    Intrinsic::cttz,
    Intrinsic::fabs,
    Intrinsic::floor,
    Intrinsic::fma,
    Intrinsic::fmuladd,
    Intrinsic::fshl,
    Intrinsic::fshr,
    Intrinsic::is_fpclass,
    Intrinsic::lifetime_end,
    Intrinsic::lifetime_start,
    Intrinsic::maxnum,
    Intrinsic::minnum,
    Intrinsic::rint,
    Intrinsic::sadd_sat,
    Intrinsic::sadd_with_overflow,
    Intrinsic::smax,
    Intrinsic::smin,
    Intrinsic::smul_with_overflow,
    Intrinsic::sqrt,
    Intrinsic::ssub_sat,
    Intrinsic::ssub_with_overflow,
    Intrinsic::trunc,
    Intrinsic::uadd_sat,
    Intrinsic::uadd_with_overflow,
    Intrinsic::umax,
    Intrinsic::umin,
    Intrinsic::umul_with_overflow,
    Intrinsic::usub_sat,
    Intrinsic::usub_with_overflow};

static bool isRecursive(const Function &Start) {
  SetVector<const Function *> Seen;
  Seen.insert(&Start);
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    for (const Instruction &I : instructions(*Seen[Next]))
      if (const auto *Call = dyn_cast<CallBase>(&I)) {
        if (Call->getCalledFunction() == &Start)
          return true;
        if (Call->getCalledFunction())
          Seen.insert(Call->getCalledFunction());
      }
  return false;
}

static bool readsInput(StringRef Name) {
  return Name.ends_with("scanf") || Name.ends_with("getline") ||
         is_contained({"fgetc", "fgets", "fread", "getc", "getchar", "read",
                       "operator>>"},
                      Name);
}

static Error checkCall(CallBase &Call, bool IsLinking = false) {
  if (Call.isInlineAsm())
    return refuse(Reason::UnsupportedOperation, &Call, "inline assembly");
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee)
    return refuse(Reason::IndirectCall, &Call);
  if (isa<PlaceholderCall>(Call) || neutralMathName(*Callee) ||
      is_contained(DeviceIntrinsics, Callee->getIntrinsicID()))
    return Error::success();

  std::string Name = callName(Call);
  if (Call.isVolatile())
    return refuse(Reason::VolatileOrAtomic, &Call);
  if (Callee->getIntrinsicID() == Intrinsic::stacksave)
    return Error::success(); // The array that it guards is refused.
  if (isa<ConstrainedFPIntrinsic>(Call))
    return refuse(Reason::FpEnvironment, &Call);
  if (isa<InstrProfInstBase>(Call))
    return refuse(Reason::Instrumented, &Call, "profiling or coverage");
  if (Callee->isIntrinsic())
    return refuse(Reason::UnsupportedOperation, &Call, Name);
  switch (classifyCall(Call)) {
  case CallKind::Random:
    return refuse(Reason::RandomNumbers, &Call,
                  Callee->arg_empty() || Callee->isDeclaration()
                      ? sourceName(*Callee) + "()"
                      : "std::mt19937");
  case CallKind::Allocate:
  case CallKind::AllocateZeros:
  case CallKind::AllocateAligned:
  case CallKind::Reallocate:
    return refuse(Reason::Allocation, &Call, Name);
  case CallKind::Deallocate:
    return refuse(Reason::Deallocation, &Call, Name);
  case CallKind::Output:
    return refuse(Reason::InputOutput, &Call, Name);
  default:
    break;
  }
  if (Callee->getName().starts_with("__kmpc_fork_") ||
      Callee->getName().starts_with("__kmpc_push_"))
    return refuse(Reason::ParallelRegion, &Call);
  if (Callee->getName() == "_FortranARandomNumber")
    return refuse(Reason::RandomNumbers, &Call, Name);
  if (isKnownByName(Call) || isStandardLibrary(*Callee) ||
      isInLibrary(Call.getDebugLoc()))
    return refuse(readsInput(Name) ? Reason::Input : Reason::LibraryCall, &Call,
                  Name);
  if (Callee->isDeclaration())
    return refuse(IsLinking ? Reason::UnlinkedCall : Reason::ExternalCall,
                  &Call, Name);
  return refuse(isRecursive(*Callee) ? Reason::Recursion : Reason::NotInlined,
                &Call, Name);
}

/// What the user would call the type, or null if devices have it.
static const char *missingType(Type *T) {
  if (T->isFloatingPointTy() && !T->isFloatTy() && !T->isDoubleTy())
    return T->getPrimitiveSizeInBits() > 64 ? "long double" : "16-bit floats";
  if (T->isIntegerTy() && T->getIntegerBitWidth() > 64)
    return "integers over 64 bits";
  if (T->isPointerTy() && T->getPointerAddressSpace())
    return "pointers to another address space";
  for (Type *Part : T->subtypes())
    if (const char *Missing = missingType(Part))
      return Missing;
  return nullptr;
}

static bool isScalar(Type *T) {
  return T->isIntOrPtrTy() || T->isFloatingPointTy();
}

static Error checkInstruction(Instruction &I, Scratch &U) {
  if (I.isAtomic() || I.isVolatile())
    return refuse(Reason::VolatileOrAtomic, &I);
  if (isa<AllocaInst>(I))
    return refuse(Reason::VariableArray, &I);
  if (isa<VAArgInst>(I))
    return refuse(Reason::UnsupportedOperation, &I, "va_arg");
  if (I.isEHPad())
    return refuse(Reason::IrregularControlFlow, &I);
  if (isa<ResultCall>(I))
    return Error::success();
  if (const char *Missing = missingType(I.getType()))
    return refuse(Reason::UnsupportedType, &I, Missing);
  bool Crosses =
      (isa<LoadInst, StoreInst>(I) && !isScalar(getLoadStoreType(&I))) ||
      (isa<PHINode>(I) && I.getParent() == U.root().getHeader() &&
       !isScalar(I.getType()));
  for (Value *Operand : I.operands()) {
    if (const char *Missing = missingType(Operand->getType()))
      return refuse(Reason::UnsupportedType, &I, Missing);
    Crosses |= isa<Argument, Instruction>(Operand) && U.isInvariant(Operand) &&
               !isScalar(Operand->getType());
  }
  if (Crosses)
    return refuse(Reason::UnsupportedType, &I, "a whole struct or vector");
  return Error::success();
}

bool offload::canRunOnDevice(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call ? !errorToBool(checkCall(*Call))
              : !I.isAtomic() && !I.isVolatile();
}

Expected<bool> offload::checkLegality(Scratch &U) {
  SmallVector<Instruction *> Body = U.body();
  // Calls first: they are what the user can recognise.
  for (Instruction *I : Body)
    if (auto *Call = dyn_cast<CallBase>(I))
      if (Error E = checkCall(*Call, U.S.Opts.IsLinking))
        return E;
  for (Instruction *I : Body)
    if (Error E = checkInstruction(*I, U))
      return E;
  return false;
}
