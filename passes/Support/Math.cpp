//===- Math.cpp - The part of libm that devices have ----------------------===//

#include "Support/Math.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral NeutralPrefix = "offload.math.";

/// Each function's parameters: r is real, i an int, p a pointer that it writes
/// through, and c complex.
static const StringMap<StringRef> &signatures() {
  static const StringMap<StringRef> Table = [] {
    StringMap<StringRef> Result;
    auto Add = [&](StringRef Parameters, StringRef Names) {
      for (StringRef Name : split(Names, ' '))
        Result[Name] = Parameters;
    };
    Add("r", "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp "
             "exp10 exp2 expm1 fabs floor ilogb lgamma llrint llround log "
             "log10 log1p log2 logb lrint lround nearbyint rint round "
             "roundeven sin sinh sqrt tan tanh tgamma trunc");
    Add("rr", "atan2 copysign fdim fmax fmin fmod hypot nextafter pow "
              "remainder");
    Add("rrr", "fma");
    Add("ri", "ldexp powi scalbn");
    Add("rp", "frexp modf");
    Add("rpp", "sincos");
    Add("c", "cabs carg cexp clog csqrt");
    return Result;
  }();
  return Table;
}

/// A function of the user's may share a name with one of libm's.
static bool hasSignature(const CallBase &Call, StringRef Parameters,
                         bool Single) {
  auto IsReal = [&](Type *T) {
    return Single ? T->isFloatTy() : T->isDoubleTy();
  };
  if (Parameters == "c")
    return Call.arg_size() == (Single ? 1 : 2) &&
           IsReal(Call.getArgOperand(0)->getType()->getScalarType());
  if (Call.arg_size() != Parameters.size())
    return false;
  return all_of(zip(Parameters, Call.args()), [&](auto Pair) {
    Type *T = std::get<1>(Pair)->getType();
    char Kind = std::get<0>(Pair);
    return Kind == 'r' ? IsReal(T)
                       : (Kind == 'i' ? T->isIntegerTy(32) : T->isPointerTy());
  });
}

StringRef offload::mathName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.arg_empty())
    return "";
  StringRef Name = Callee->getName();
  auto Find = [](StringRef Name) { return signatures().find(Name); };
  auto End = signatures().end();
  if (Name.consume_front("llvm.")) {
    auto Entry = Find(Name.split('.').first);
    Type *T = Call.getArgOperand(0)->getType();
    return Entry != End && (T->isFloatTy() || T->isDoubleTy()) ? Entry->first()
                                                               : "";
  }
  // math.h declares its functions nothrow, and so does clang for its builtins.
  // ISO C leaves names such as exp10 to the user, and libm has no powi.
  if (!Callee->doesNotThrow() || Name.starts_with("powi"))
    return "";
  auto Entry = Find(Name);
  bool Single = Entry == End && Name.consume_back("f");
  if (Single)
    Entry = Find(Name);
  return Entry != End && hasSignature(Call, Entry->second, Single)
             ? Entry->first()
             : "";
}

bool offload::mathWritesMemory(StringRef Name) {
  return signatures().lookup(Name).contains('p');
}

Value *offload::createMathCall(IRBuilderBase &B, StringRef Name,
                               ArrayRef<Value *> Arguments) {
  Type *Real = Arguments[0]->getType();
  SmallVector<Type *, 3> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      (NeutralPrefix + Name + (Real->isFloatTy() ? ".f32" : ".f64")).str(),
      FunctionType::get(Name == "ilogb" ? B.getInt32Ty() : Real, Types, false));
  auto *F = cast<Function>(Callee.getCallee());
  F->setDoesNotAccessMemory();
  F->setDoesNotThrow();
  F->setWillReturn();
  return B.CreateCall(Callee, Arguments);
}

std::optional<StringRef> offload::neutralMathName(const Function &F) {
  StringRef Name = F.getName();
  if (!Name.consume_front(NeutralPrefix))
    return std::nullopt;
  return Name.split('.').first;
}
