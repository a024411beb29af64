//===- Source.cpp - Places and names as the user wrote them ---------------===//

#include "Support/Source.h"
#include "Support/SourceText.h"
#include "Support/Variables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace offload;

static bool isSystemHeader(const DILocation &Where) {
  std::string Path = fullPath(Where);
  return StringRef(Path).starts_with("/usr/include/") ||
         StringRef(Path).starts_with("/usr/lib/") ||
         StringRef(Path).contains("/include/c++/") ||
         sys::path::filename(Path) == "offload.h";
}

bool offload::isInLibrary(const DebugLoc &Where) {
  return Where && isSystemHeader(*Where);
}

bool offload::inSameCall(const DILocation &Left, const DILocation &Right) {
  return Left.getScope()->getSubprogram() ==
             Right.getScope()->getSubprogram() &&
         Left.getInlinedAt() == Right.getInlinedAt();
}

DebugLoc offload::inUserCode(const DebugLoc &Where) {
  const DILocation *Location = Where.get();
  while (Location && Location->getInlinedAt() && isSystemHeader(*Location))
    Location = Location->getInlinedAt();
  return Location;
}

SourceLine offload::sourceLine(const DebugLoc &Where, const Function &F) {
  if (DebugLoc User = inUserCode(Where))
    return {User->getFilename().str(), User.getLine()};
  return {F.getParent()->getSourceFileName(), 0};
}

static constexpr StringLiteral SymbolAttribute = "offload-symbol";

StringRef offload::sourceSymbol(const Function &F) {
  Attribute Original = F.getFnAttribute(SymbolAttribute);
  return Original.isValid() ? Original.getValueAsString() : F.getName();
}

void offload::copySourceName(const Function &From, Function &To) {
  To.addFnAttr(SymbolAttribute, sourceSymbol(From));
}

bool offload::hasFortran(const Module &M) {
  const NamedMDNode *Compilers = M.getNamedMetadata("llvm.ident");
  return Compilers && any_of(Compilers->operands(), [](const MDNode *Each) {
           return cast<MDString>(Each->getOperand(0))
               ->getString()
               .contains("flang");
         });
}

bool offload::isFortran(const DISubprogram *Scope) {
  return Scope && Scope->getUnit() &&
         StringRef(Scope->getUnit()->getProducer()).contains("flang");
}

/// flang writes `_QMsolverFsweepEu` for u in sweep in the module solver.
static StringRef lastFortranName(StringRef Symbol) {
  return Symbol.drop_front(Symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") +
                           1);
}

std::string offload::sourceName(const Function &F) {
  if (isFortran(F.getSubprogram()))
    return F.getSubprogram()->getName().lower();
  if (sourceSymbol(F).starts_with("_Q"))
    return lastFortranName(sourceSymbol(F)).str();
  ItaniumPartialDemangler Demangler;
  std::string Mangled = sourceSymbol(F).str();
  if (Demangler.partialDemangle(Mangled.c_str()) || !Demangler.isFunction())
    return Mangled;
  std::unique_ptr<char, void (*)(void *)> Name(
      Demangler.getFunctionName(nullptr, nullptr), std::free);
  return Name.get();
}

/// `x` of `f(int)::x`, and of `(anonymous namespace)::x`.
static std::string withoutFunction(const std::string &Name) {
  size_t Function = Name.rfind(")::");
  return Function == std::string::npos ? Name : Name.substr(Function + 3);
}

std::string offload::sourceName(const GlobalVariable &Global) {
  StringRef Symbol = Global.getName();
  if (Symbol.starts_with(".str"))
    return "a string literal";
  if (Symbol.starts_with("_QQ") || Symbol.starts_with("offload.") ||
      (Global.hasPrivateLinkage() && !Symbol.starts_with("__const.")))
    return "";
  if (Symbol.starts_with("_Q"))
    return lastFortranName(Symbol).str();
  // Equal names are numbered. A static variable of a function is `f.x` in C,
  // and `f()::x` in C++.
  if (auto [Stem, Last] = Symbol.rsplit('.'); all_of(Last, isDigit))
    Symbol = Stem;
  return withoutFunction(demangle(Symbol.substr(Symbol.rfind('.') + 1)));
}

/// `sort` of `sort<double *>`, and `operator<<` of `operator<<<char>`.
static StringRef withoutArguments(StringRef Name) {
  for (StringRef Operator : {"operator<<", "operator<"})
    if (Name.starts_with(Operator))
      return Operator;
  return Name.split('<').first;
}

/// What a location's function is to the call that it was inlined at.
static InlinedCall asInlinedCall(const DILocation &Inside) {
  return {withoutArguments(Inside.getScope()->getSubprogram()->getName()).str(),
          isSystemHeader(Inside)};
}

/// For a call of the library's function Name, as the user wrote it at Where.
static std::string writtenName(const DILocation *Where, StringRef Name,
                               bool IsStandard) {
  std::string Written = Where ? calleeAt(*Where) : "";
  if (StringRef(Written).ends_with(Name))
    return Written;
  if (Name.starts_with("operator") && !Written.empty())
    return (Name + " of " + Written).str();
  if (!IsStandard || Name.starts_with("operator"))
    return Name.str();
  return (Name.consume_front("~") ? "the destructor of std::" : "std::") +
         Name.str();
}

std::string offload::libraryCallName(const DebugLoc &Where) {
  const DILocation *Last = Where.get();
  while (Last->getInlinedAt() && isSystemHeader(*Last->getInlinedAt()))
    Last = Last->getInlinedAt();
  return writtenName(Last->getInlinedAt(), asInlinedCall(*Last).Name,
                     StringRef(fullPath(*Last)).contains("/c++/"));
}

std::string offload::callName(const CallBase &Call) {
  const DebugLoc &Where = Call.getDebugLoc();
  if (isInLibrary(Where))
    return libraryCallName(Where);
  const auto &Callee = cast<Function>(*Call.getCalledOperand());
  StringRef Symbol = sourceSymbol(Callee);
  if (Callee.isIntrinsic()) {
    std::string Written = Where ? calleeAt(*Where) : "";
    return Written.empty() ? Symbol.str() : Written;
  }
  if (Symbol.starts_with("_FortranAio"))
    return Symbol.contains("Input") ? "read" : "print or write";
  if (Symbol.consume_front("_FortranA"))
    return convertToSnakeFromCamelCase(Symbol);
  if (Symbol.consume_front("__isoc99_") || Symbol.consume_front("__isoc23_"))
    return Symbol.str();
  if (Symbol.starts_with("__") && Symbol.consume_back("_chk"))
    return Symbol.drop_front(2).str();
  ItaniumPartialDemangler Demangler;
  std::string Mangled = Symbol.str();
  if (!StringRef(sourceName(Callee)).starts_with("std::") ||
      Demangler.partialDemangle(Mangled.c_str()))
    return withoutFunction(sourceName(Callee));
  std::unique_ptr<char, void (*)(void *)> Base(
      Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return writtenName(Where.get(), withoutArguments(Base.get()),
                     /*IsStandard=*/true);
}

std::string offload::objectName(const DebugLoc &Where, const DebugLoc &Near) {
  std::string Innermost;
  InlinedCall Inner;
  for (const DILocation *At = Where.get(); At; At = At->getInlinedAt()) {
    std::string Name = isSystemHeader(*At) ? "" : objectAt(*At, Inner);
    if (Innermost.empty())
      Innermost = Name;
    if (Near && inSameCall(*At, *Near))
      return Name.empty() ? Innermost : Name;
    Inner = asInlinedCall(*At);
  }
  return Innermost;
}

// flang gives all of a statement one column, and an array's address comes from
// its descriptor.
std::string offload::fortranName(Value *V,
                                 function_ref<Value *(Value *)> InCaller) {
  constexpr unsigned MostSteps = 8;
  for (unsigned Step = 0; Step < MostSteps; ++Step) {
    V = InCaller(V);
    if (auto *Global = dyn_cast<GlobalVariable>(V))
      return sourceName(*Global);
    if (auto Names = variablesHolding(*V, {}); !Names.empty())
      return Names[0];
    if (!isa<LoadInst, GEPOperator, FreezeInst, PHINode>(V))
      break;
    V = cast<User>(V)->getOperand(0);
  }
  return isa<CallInst>(V) && V->getType()->isPointerTy() ? "a temporary array"
                                                         : "";
}
