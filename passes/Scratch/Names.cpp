//===- Names.cpp - What the user calls a scratch copy's values ------------===//

#include "Scratch/Names.h"
#include "Scratch/Placeholders.h"
#include "Support/Source.h"
#include "Support/SourceText.h"
#include "Support/Variables.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace offload;

static bool isFromFortran(const Scratch &U) {
  const DebugLoc &Loop = U.Origin.Location;
  return Loop && isFortran(Loop->getScope()->getSubprogram());
}

static std::string nameInFortran(Value *Address, const Scratch &U) {
  return fortranName(Address, [&](Value *V) { return U.inCaller(V); });
}

/// The pointer, and those that it was computed from by offsets.
static SmallVector<Value *, 4> originsOf(Value *Pointer, const Scratch &U) {
  constexpr size_t MostSteps = 6;
  SmallVector<Value *, 4> Chain{U.inCaller(Pointer)};
  while (Chain.size() < MostSteps && isa<GEPOperator, FreezeInst>(Chain.back()))
    Chain.push_back(U.inCaller(cast<User>(Chain.back())->getOperand(0)));
  return Chain;
}

// A pointer may have many names, and the one in the loop's own function is the
// one that the reader of a remark has before them.
std::string offload::arrayName(Value *Base, ArrayRef<Instruction *> Accesses,
                               const Scratch &U) {
  constexpr size_t MostAccesses = 8;
  if (isFromFortran(U))
    return nameInFortran(Base, U);
  DebugLoc Loop = inUserCode(U.Origin.Location);
  SmallVector<std::string> AtAccesses;
  for (Instruction *Access : Accesses.take_front(MostAccesses))
    if (auto *Address = dyn_cast<Instruction>(getPointerOperand(Access)))
      if (std::string Name = objectName(Address->getDebugLoc(), Loop);
          !Name.empty())
        AtAccesses.push_back(Name);

  SmallVector<Value *, 4> Origins = originsOf(Base, U);
  for (Value *V : Origins) {
    auto Variables =
        Loop ? variablesHolding(*V, Loop) : SmallVector<std::string, 2>();
    for (const std::string &Name : AtAccesses)
      if (is_contained(Variables, Name))
        return Name;
    if (!Variables.empty())
      return Variables[0];
  }
  std::string Name;
  if (auto *Global = dyn_cast<GlobalVariable>(Origins.back());
      Global && (AtAccesses.empty() || !Global->getValueType()->isStructTy()))
    Name = sourceName(*Global);
  else if (isa<LoadInst, CallBase>(Origins.back()))
    Name = objectName(cast<Instruction>(Origins.back())->getDebugLoc(), Loop);
  if (Name.empty() && !AtAccesses.empty())
    return AtAccesses[0];
  for (Value *V : Origins)
    if (auto Elsewhere = variablesHolding(*V, {});
        Name.empty() && !Elsewhere.empty())
      return Elsewhere[0];
  // As the buffer for a loop's output is.
  const auto *Call = dyn_cast<CallBase>(Origins.back());
  if (Name.empty() && Loop && Call &&
      Call->getCalledOperand()->getName().contains("offload"))
    return "a temporary array";
  return Name;
}

std::string offload::assignedName(Value *Address, const DebugLoc &Where,
                                  const Scratch &U) {
  if (isFromFortran(U))
    return nameInFortran(Address, U);
  // `*seed = ...` in a callee says less than the variable that was passed.
  std::string Name =
      Where && !isInLibrary(Where) ? assignedAt(*Where) : std::string();
  if (!Name.empty() && Name[0] != '*' && Name[0] != '(')
    return Name;
  Value *Object = originsOf(Address, U).back();
  std::string Whole =
      isa<GlobalVariable, AllocaInst>(Object) ? arrayName(Object, {}, U) : "";
  if (!Whole.empty() || !Name.empty())
    return Whole.empty() ? Name : Whole;
  return objectName(Where, inUserCode(U.Origin.Location));
}

std::string offload::resultName(const ResultCall &Result, const Scratch &U) {
  if (Result.isPromoted())
    return assignedName(Result.address(), Result.getDebugLoc(), U);
  APInt Offset(64, 0);
  Value *Record = Result.address()->stripAndAccumulateConstantOffsets(
      U.layout(), Offset, /*AllowNonInbounds=*/true);
  if (Record != U.function().getArg(Scratch::ResultsArgument))
    return "";
  return U.Origin
      .Variables[U.layout()
                     .getStructLayout(U.Origin.ResultsType)
                     ->getElementContainingOffset(Offset.getZExtValue())];
}

/// Whether V is the phi, perhaps converted or put together with others.
static bool standsFor(const Value *V, const PHINode &Phi, unsigned Steps) {
  const auto *I = dyn_cast<Instruction>(V);
  return V == &Phi ||
         (I && Steps &&
          !(isa<PHINode>(I) && I->getParent() == Phi.getParent()) &&
          any_of(I->operands(), [&](const Value *Operand) {
            return standsFor(Operand, Phi, Steps - 1);
          }));
}

std::optional<std::string> offload::carriedName(const PHINode &Phi,
                                                const Scratch &U) {
  constexpr unsigned MostSteps = 4;
  SmallVector<ResultCall *> Results = placeholders<ResultCall>(U.function());
  for (unsigned Steps = 0; Steps <= MostSteps; ++Steps)
    for (ResultCall *Result : Results)
      if (standsFor(Result->stored(), Phi, Steps))
        return resultName(*Result, U);
  return std::nullopt;
}
