//===- KnownCalls.cpp - What library calls do to the user's arrays --------===//

#include "Region/KnownCalls.h"
#include "Support/Math.h"
#include "Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;
using namespace offload;

namespace {

/// A line of KnownCalls.def.
struct Entry {
  CallKind Kind;
  SmallVector<StringRef, 5> Arguments;

  /// The position of the argument that is described by one of these letters.
  std::optional<unsigned> find(StringRef Letters) const {
    for (auto [Index, Word] : enumerate(Arguments))
      if (Letters.contains(Word[0]))
        return Index;
    return std::nullopt;
  }
};

} // namespace

/// The attribute that annotateLibrary adds, and its values.
static constexpr StringLiteral Effects = "offload-effects";
static constexpr StringRef ReadsArguments = "reads-arguments",
                           WritesArguments = "writes-arguments",
                           ReadsAnything = "reads", AnyEffects = "any";

/// Longer than any object.
static constexpr uint64_t Unbounded = uint64_t(1) << 60;

static const TargetLibraryInfoImpl &libraryOf(const Module &M) {
  static const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  return Library;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static const StringMap<Entry> &table() {
  static const StringMap<Entry> Table = [] {
    StringMap<Entry> Result;
    auto Add = [&](CallKind Kind, StringRef Arguments, StringRef Names) {
      Entry Shared{Kind, {}};
      Arguments.split(Shared.Arguments, ' ', -1, /*KeepEmpty=*/false);
      for (StringRef Name : split(Names, ' '))
        if (!Name.empty())
          Result.try_emplace(Name, Shared);
    };
#define CALLS(Kind, Arguments, Names) Add(CallKind::Kind, Arguments, Names);
#include "Region/KnownCalls.def"
    return Result;
  }();
  return Table;
}

/// std::endl, std::fixed and the like, which touch only their stream.
static bool isStandardManipulator(const Value &V) {
  return isa<Function>(V) && V.getName().starts_with("_ZSt");
}

static const Entry *lookUp(const CallBase &Call, StringRef Name) {
  static const Entry Delete{CallKind::Deallocate, {"-", "-", "-"}},
      Insert{CallKind::Output, {"O", "-"}};
  if (auto Found = table().find(Name); Found != table().end())
    return &Found->second;
  if (Name.starts_with("_ZdlPv") || Name.starts_with("_ZdaPv"))
    return &Delete;
  if (Name.starts_with("_ZNSo9_M_insertI"))
    return &Insert;
  // The members of ostream for scalars, and for manipulators.
  if (Name.consume_front("_ZNSolsE") && Call.arg_size() == 2 &&
      (Name.size() == 1 || (Name.starts_with("PF") &&
                            isStandardManipulator(*Call.getArgOperand(1)))))
    return &Insert;
  return nullptr;
}

static bool isPointer(const Value *V) { return V->getType()->isPointerTy(); }

/// Calls Visit with the modifiers and the letter of each conversion, until it
/// returns false. Fails too if the format is not a constant.
static bool allConversions(const Value *Pointer,
                           function_ref<bool(StringRef, char)> Visit) {
  StringRef Format;
  if (!getConstantStringInfo(Pointer, Format))
    return false;
  while (!(Format = Format.split('%').second).empty()) {
    size_t End = Format.find_first_not_of("0123456789.*-+ #'$hlLqjzt");
    if (End == StringRef::npos || !Visit(Format.take_front(End), Format[End]))
      return false;
    Format = Format.drop_front(End + 1);
  }
  return true;
}

/// Whether the format follows its pointers only as the table's P or C says.
static bool isPlainFormat(const CallBase &Call, const Entry &Known,
                          unsigned Position) {
  if (none_of(drop_begin(Call.args(), Position + 1), isPointer))
    return true;
  bool Scans = Known.Arguments[Position] == "C";
  return allConversions(Call.getArgOperand(Position),
                        [&](StringRef Modifiers, char Letter) {
                          if (Scans) // %ms allocates.
                            return Letter != 'm';
                          return Letter != 'n' && Letter != 'S' &&
                                 (Letter != 's' || !Modifiers.contains('l'));
                        });
}

/// Whether it is a function that changes nothing but its own variables.
static bool isReadingCallback(const Value *Callback, unsigned Depth = 0) {
  constexpr unsigned MostDepth = 4;
  const auto *F = dyn_cast<Function>(Callback);
  if (F && F->isDeclaration())
    return is_contained({"strcmp", "strncmp", "strlen", "memcmp"},
                        F->getName());
  if (!F || F->isInterposable() || Depth > MostDepth)
    return false;
  return all_of(instructions(*F), [&](const Instruction &I) {
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      return isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
    if (const auto *Copy = dyn_cast<MemIntrinsic>(&I))
      return isa<AllocaInst>(getUnderlyingObject(Copy->getDest()));
    if (const auto *Call = dyn_cast<CallBase>(&I))
      return isa<IntrinsicInst>(I)
                 ? I.isLifetimeStartOrEnd() || !I.mayWriteToMemory()
                 : isReadingCallback(Call->getCalledOperand(), Depth + 1);
    return !I.mayWriteToMemory();
  });
}

/// A function of the user's may have a library's name and other parameters.
static bool fits(const CallBase &Call, const Entry &Known) {
  for (auto [Index, Word] : enumerate(Known.Arguments)) {
    if (Word == "-")
      continue;
    if (Index >= Call.arg_size() || !isPointer(Call.getArgOperand(Index)))
      return false;
    if (Word == "K" && !isReadingCallback(Call.getArgOperand(Index)))
      return false;
    for (StringRef Factor : drop_begin(split(Word, '#')))
      if (unsigned At = Factor[0] - '0';
          At >= Call.arg_size() ||
          !Call.getArgOperand(At)->getType()->isIntegerTy())
        return false;
  }
  if (std::optional<unsigned> Format = Known.find("PC"))
    return isPlainFormat(Call, Known, *Format);
  return Call.arg_size() <= Known.Arguments.size() ||
         none_of(drop_begin(Call.args(), Known.Arguments.size()), isPointer);
}

static const Entry *entryFor(const CallBase &Call) {
  const Function &Callee = *Call.getCalledFunction();
  const Entry *Known = lookUp(Call, Callee.getName());
  if (!Known || !fits(Call, *Known))
    return nullptr;
  // A header may define output functions, as templates or for _FORTIFY_SOURCE.
  bool IsLibrarys = Known->Kind == CallKind::Output ? !Callee.hasLocalLinkage()
                                                    : Callee.isDeclaration();
  return IsLibrarys ? Known : nullptr;
}

//===----------------------------------------------------------------------===//
// What LLVM knows
//===----------------------------------------------------------------------===//

static bool contradictsLibrary(const Function &F) {
  const TargetLibraryInfoImpl &Library = libraryOf(*F.getParent());
  LibFunc Which = NotLibFunc;
  return Library.getLibFunc(F.getName(), Which) &&
         !Library.getLibFunc(F, Which);
}

static StringRef effectsOf(MemoryEffects Memory) {
  if (Memory.onlyAccessesArgPointees())
    return Memory.onlyReadsMemory() ? ReadsArguments : WritesArguments;
  return Memory.onlyReadsMemory() ? ReadsAnything : AnyEffects;
}

void offload::annotateLibrary(Module &M) {
  TargetLibraryInfo Library(libraryOf(M));
  bool IsFortran = hasFortran(M);
  for (Function *F : to_vector(make_pointer_range(M))) {
    LibFunc Which = NotLibFunc;
    if (!F->isDeclaration() || !Library.getLibFunc(*F, Which))
      continue;
    // No Fortran name is one of C's, and flang omits what math.h would say.
    if (IsFortran)
      F->setDoesNotThrow();
    // The name may be the user's own, so nothing inferred from it may stay.
    AttributeList Declared = F->getAttributes();
    inferNonMandatoryLibFuncAttrs(*F, Library);
    StringRef Found =
        F->doesNotThrow() ? effectsOf(F->getMemoryEffects()) : AnyEffects;
    F->setAttributes(Declared);
    F->addFnAttr(Effects, Found);
  }
}

static StringRef effectsOf(const CallBase &Call) {
  if (Call.doesNotReturn())
    return AnyEffects;
  if (Attribute Inferred = Call.getCalledFunction()->getFnAttribute(Effects);
      Inferred.isValid() && Inferred.getValueAsString() != AnyEffects)
    return Inferred.getValueAsString();
  return Call.doesNotThrow() && Call.onlyReadsMemory() ? ReadsAnything
                                                       : AnyEffects;
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

static bool isMersenneTwister(StringRef Name) {
  return Name.starts_with("_ZNSt23mersenne_twister_engineI") &&
         Name.ends_with("EclEv");
}

/// Of the C binding, or of `mpif.h` and `use mpi`.
static bool isMpi(const CallBase &Call, StringRef Name) {
  return (Name.starts_with("MPI_") ||
          (Name.starts_with("mpi_") && Name.ends_with("_"))) &&
         !Call.doesNotReturn() && all_of(Call.args(), [](Value *V) {
           return V->getType()->isIntOrPtrTy();
         });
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
  if (const Entry *Known = entryFor(Call))
    return Known->Kind;
  if (isMersenneTwister(Name))
    return CallKind::Random;
  if (!Callee->isDeclaration())
    return CallKind::Unknown;
  if (is_contained({"__muldc3", "__mulsc3", "__divdc3", "__divsc3"}, Name) ||
      (Call.doesNotAccessMemory() && Call.doesNotThrow() &&
       !Call.doesNotReturn()))
    return CallKind::Harmless;
  if (isMpi(Call, Name))
    return CallKind::Message;
  StringRef Found = Callee->isIntrinsic() ? AnyEffects : effectsOf(Call);
  if (Found == AnyEffects)
    return CallKind::Unknown;
  return Found == ReadsAnything ? CallKind::Pure : CallKind::Inspect;
}

bool offload::isKnownByName(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  const Function *Callee = Call.getCalledFunction();
  return Name.starts_with("__") || Name.starts_with("_Fortran") ||
         Name.starts_with("_ZSt") || Name.starts_with("_ZNS") ||
         Name.starts_with("_ZNKS") ||
         (Callee && (Callee->hasFnAttribute(Effects) || lookUp(Call, Name) ||
                     !mathName(Call).empty() || isMpi(Call, Name)));
}

std::optional<LibraryCall> offload::asLibraryCall(const CallBase &Call) {
  CallKind Kind = classifyCall(Call);
  Function *Callee = Call.getCalledFunction();
  // The runtime looks at a deallocator when it releases the block, and at a
  // function of MPI with its buffers. LLVM itself trusts libm's names, unless
  // it is told not to. flang links its runtime statically, under names that no
  // Fortran program can define.
  if (is_contained({CallKind::Unknown, CallKind::Harmless, CallKind::Deallocate,
                    CallKind::Message},
                   Kind) ||
      Callee->isIntrinsic() || isMersenneTwister(Callee->getName()) ||
      Callee->getName().starts_with("_FortranA") ||
      (Kind == CallKind::Pure && Call.onlyReadsMemory()) ||
      (Kind == CallKind::Math && !Call.isNoBuiltin()))
    return std::nullopt;
  LibraryCall Result{Callee->isDeclarationForLinker() ? Callee : nullptr,
                     abi::UsesNothing, nullptr};
  const Entry *Known = entryFor(Call);
  if (!Known)
    return Result;
  if (std::optional<unsigned> Stream = Known->find("FO")) {
    Result.Use =
        Known->Arguments[*Stream] == "O" ? abi::UsesStream : abi::UsesGivenFile;
    Result.Stream = Call.getArgOperand(*Stream);
  } else if (Kind == CallKind::Output) {
    Result.Use = abi::UsesFile;
  } else if (Known->find("S") || (Kind == CallKind::Allocate &&
                                  Callee->getName().starts_with("_Z"))) {
    Result.Use = abi::UsesHeap;
  }
  return Result;
}

/// How many bytes of its object lie at and after the pointer, at most.
static uint64_t restOfObject(const CallBase &Call, const Value *Pointer) {
  TargetLibraryInfo Library(libraryOf(*Call.getModule()));
  ObjectSizeOpts Most;
  Most.EvalMode = ObjectSizeOpts::Mode::Max;
  uint64_t Bytes = 0;
  for (const Value *From : {Pointer, getUnderlyingObject(Pointer)})
    if (getObjectSize(From, Bytes, Call.getDataLayout(), &Library, Most))
      return Bytes;
  return Unbounded;
}

static PointerUse useInFormat(const CallBase &Call, const Entry &Known,
                              unsigned Format, unsigned Argument) {
  if (Argument == Format || Known.Arguments[Format] == "P")
    return {PointerUse::String};
  constexpr uint64_t WidestScalar = 16;
  uint64_t Bytes = restOfObject(Call, Call.getArgOperand(Argument));
  if (allConversions(Call.getArgOperand(Format), [](StringRef, char Letter) {
        return !StringRef("scSC[").contains(Letter);
      }))
    Bytes = std::min(Bytes, WidestScalar);
  return {PointerUse::Write, Bytes};
}

PointerUse offload::pointerUse(const CallBase &Call, unsigned Argument) {
  const Value *Pointer = Call.getArgOperand(Argument);
  if (!isPointer(Pointer) || isa<ConstantPointerNull>(Pointer))
    return {};
  if (isa<Function>(Pointer)) {
    const Entry *Known = entryFor(Call);
    return {Known && Known->find("K") ? PointerUse::ReadAnything
                                      : PointerUse::None};
  }
  if (classifyCall(Call) == CallKind::Math) // The widest that libm returns.
    return {PointerUse::Write, 16};
  if (isMersenneTwister(Call.getCalledFunction()->getName()))
    return {PointerUse::Write, Call.getParamDereferenceableBytes(0)};
  const Entry *Known = entryFor(Call);
  if (!Known)
    return {effectsOf(Call) == ReadsArguments ? PointerUse::Read
                                              : PointerUse::Write,
            restOfObject(Call, Pointer)};
  if (std::optional<unsigned> Format = Known->find("PC");
      Format && Argument >= *Format)
    return useInFormat(Call, *Known, *Format, Argument);

  StringRef Word = Known->Arguments[Argument];
  if (Word == "s" || Word == "S")
    return {Word == "s" ? PointerUse::String : PointerUse::StringObject};
  if (Word[0] != 'r' && Word[0] != 'w')
    return {};
  PointerUse Use{Word[0] == 'r' ? PointerUse::Read : PointerUse::Write, 1};
  for (StringRef Factor : drop_begin(split(Word, '#')))
    Use.Factors.push_back(Factor[0] - '0');
  if (Use.Factors.empty() && Word.drop_front().getAsInteger(10, Use.Bytes))
    Use.Bytes = restOfObject(Call, Pointer);
  return Use;
}
