//===- KnownCalls.cpp - What library calls do to the user's arrays --------===//

#include "Region/KnownCalls.h"
#include "Support/Math.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

/// A stream of the user's own may run any code, so only the standard ones are
/// known. `cout << a << b` passes the stream on through each result.
static bool isStandardStream(const Value *V) {
  if (const auto *Load = dyn_cast<LoadInst>(V))
    V = Load->getPointerOperand();
  if (const auto *Call = dyn_cast<CallBase>(V))
    return Call->getType()->isPointerTy() &&
           classifyCall(*Call) == CallKind::Output;
  return isa<GlobalVariable>(V) &&
         is_contained(
             {"stdout", "stderr", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"},
             V->getName());
}

/// The position of the format among a printf's arguments, or -1.
static int formatPosition(StringRef Name) {
  return StringSwitch<int>(Name)
      .Case("printf", 0)
      .Case("fprintf", 1)
      .Case("__printf_chk", 1)
      .Case("__fprintf_chk", 2)
      .Default(-1);
}

/// Whether every pointer that the format consumes is a whole C string.
static bool printsOnlyStrings(const CallBase &Call, unsigned Position) {
  if (none_of(drop_begin(Call.args(), Position + 1),
              [](const Use &U) { return U->getType()->isPointerTy(); }))
    return true;
  StringRef Format;
  if (!getConstantStringInfo(Call.getArgOperand(Position), Format))
    return false;
  while (!(Format = Format.split('%').second).empty()) {
    size_t End = Format.find_first_not_of("0123456789.*-+ #'$hlLqjzt");
    if (End == StringRef::npos || StringRef("npS").contains(Format[End]) ||
        (Format[End] == 's' &&
         Format.take_front(End).find_first_of(".l") != StringRef::npos))
      return false;
    Format = Format.drop_front(End + 1);
  }
  return true;
}

static bool isOutput(const CallBase &Call, StringRef Name) {
  auto StreamIs = [&](unsigned Argument) {
    return Argument < Call.arg_size() &&
           isStandardStream(Call.getArgOperand(Argument));
  };
  if (int Position = formatPosition(Name); Position >= 0)
    return unsigned(Position) < Call.arg_size() &&
           (!Name.contains("fprintf") || StreamIs(0)) &&
           printsOnlyStrings(Call, Position);
  if (Name == "puts" || Name == "putchar")
    return true;
  if (Name == "fputs" || Name == "fputc" || Name == "putc")
    return StreamIs(1);
  if (Name == "_ZNSolsEPFRSoS_E") // Takes a manipulator.
    return StreamIs(0) &&
           (Call.getArgOperand(1)->getName().starts_with("_ZSt4endl") ||
            Call.getArgOperand(1)->getName().starts_with("_ZSt5flush"));
  if (Name.consume_front("_ZNSolsE")) // Members of ostream for scalars.
    return Name.size() == 1 && StreamIs(0);
  if (Name.consume_front(
          "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"))
    return (Name == "PKc" || Name == "c") && StreamIs(0);
  return Name == "fflush" && StreamIs(0);
}

static bool isMersenneTwister(StringRef Name) {
  return Name.starts_with("_ZNSt23mersenne_twister_engineI") &&
         Name.ends_with("EclEv");
}

static CallKind classifyByName(StringRef Name) {
  auto Among = [&](std::initializer_list<StringRef> Names) {
    return is_contained(Names, Name);
  };
  if (Among({"malloc", "_Znwm", "_Znam", "_ZnwmSt11align_val_t",
             "_ZnamSt11align_val_t"}))
    return CallKind::Allocate;
  if (Name == "calloc")
    return CallKind::AllocateZeros;
  if (Name == "aligned_alloc")
    return CallKind::AllocateAligned;
  if (Name == "realloc")
    return CallKind::Reallocate;
  if (Name == "free" || Name.starts_with("_ZdlPv") ||
      Name.starts_with("_ZdaPv"))
    return CallKind::Deallocate;
  if (Among({"memcpy", "memmove"}))
    return CallKind::Copy;
  if (Name == "memset")
    return CallKind::Fill;
  if (Among({"rand", "random", "drand48", "lrand48", "mrand48", "srand",
             "srandom", "srand48"}))
    return CallKind::Random;
  if (Among({"clock", "omp_get_wtime", "abs", "labs", "llabs",
             "_ZNSt6chrono3_V212steady_clock3nowEv",
             "_ZNSt6chrono3_V212system_clock3nowEv", "strlen", "strcmp",
             "memcmp", "bcmp", "time", "clock_gettime", "gettimeofday",
             "timespec_get"}))
    return CallKind::Inspect;
  return CallKind::Unknown;
}

/// A function of the user's may have a library's name and other parameters.
static bool contradictsLibrary(const Function &F) {
  static const TargetLibraryInfoImpl Library{
      Triple(F.getParent()->getTargetTriple())};
  LibFunc Which = NotLibFunc;
  return Library.getLibFunc(F.getName(), Which) &&
         !Library.getLibFunc(F, Which);
}

CallKind offload::classifyCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return CallKind::Unknown;
  if (!mathName(Call).empty())
    return CallKind::Math;
  if (const auto *Memory = dyn_cast<MemIntrinsic>(&Call)) {
    if (Memory->isVolatile())
      return CallKind::Unknown;
    return isa<MemSetInst>(Memory) ? CallKind::Fill : CallKind::Copy;
  }
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call))
    if (Intrinsic->isAssumeLikeIntrinsic() ||
        is_contained({Intrinsic::stacksave, Intrinsic::stackrestore,
                      Intrinsic::prefetch},
                     Intrinsic->getIntrinsicID()))
      return CallKind::Harmless;

  StringRef Name = Callee->getName();
  if (contradictsLibrary(*Callee))
    return CallKind::Unknown;
  if (!Callee->hasLocalLinkage() && isOutput(Call, Name))
    return CallKind::Output;
  if (isMersenneTwister(Name))
    return CallKind::Random;
  if (Callee->isDeclaration()) {
    if (CallKind Kind = classifyByName(Name); Kind != CallKind::Unknown)
      return Kind;
    if (is_contained({"__muldc3", "__mulsc3", "__divdc3", "__divsc3"}, Name) ||
        (Call.doesNotAccessMemory() && Call.doesNotThrow() &&
         !Call.doesNotReturn()))
      return CallKind::Harmless;
  }
  return CallKind::Unknown;
}

std::optional<LibraryCall> offload::asLibraryCall(const CallBase &Call) {
  CallKind Kind = classifyCall(Call);
  Function *Callee = Call.getCalledFunction();
  // The runtime looks at a deallocator when it releases the block. LLVM itself
  // trusts libm's names, unless it is told not to.
  if (is_contained(
          {CallKind::Unknown, CallKind::Harmless, CallKind::Deallocate},
          Kind) ||
      Callee->isIntrinsic() || isMersenneTwister(Callee->getName()) ||
      (Kind == CallKind::Math && !Call.isNoBuiltin()))
    return std::nullopt;
  LibraryCall Result{Callee->isDeclarationForLinker() ? Callee : nullptr,
                     abi::UsesNothing, nullptr};
  bool IsCxx = Callee->getName().starts_with("_Z");
  if (Kind == CallKind::Allocate && IsCxx)
    Result.Use = abi::UsesHeap;
  if (Kind == CallKind::Output) {
    Result.Use = IsCxx ? abi::UsesStream : abi::UsesFile;
    StringRef Name = Callee->getName();
    if (IsCxx || Name == "fflush" || Name.contains("fprintf"))
      Result.Stream = Call.getArgOperand(0);
    else if (is_contained({"fputs", "fputc", "putc"}, Name))
      Result.Stream = Call.getArgOperand(1);
  }
  return Result;
}

PointerUse offload::pointerUse(const CallBase &Call, unsigned Argument) {
  const Value *Pointer = Call.getArgOperand(Argument);
  if (!Pointer->getType()->isPointerTy() || isa<Function>(Pointer) ||
      isa<ConstantPointerNull>(Pointer) || isStandardStream(Pointer))
    return {};
  StringRef Name = Call.getCalledFunction()->getName();
  if (classifyCall(Call) == CallKind::Output || Name.starts_with("str"))
    return {PointerUse::String};
  if (isMersenneTwister(Name))
    return {PointerUse::Write, unsigned(Call.getParamDereferenceableBytes(0))};
  if (Name.ends_with("cmp"))
    return {PointerUse::Read, 0, 2};
  // The largest of timespec, timeval and what libm returns.
  return {PointerUse::Write, 16};
}
