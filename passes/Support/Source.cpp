//===- Source.cpp - Places and names as the user wrote them ---------------===//

#include "Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace offload;

static SmallString<128> fullPath(const DILocation &Where) {
  SmallString<128> Path(Where.getFilename());
  if (!sys::path::is_absolute(Path)) {
    Path = Where.getDirectory();
    sys::path::append(Path, Where.getFilename());
  }
  return Path;
}

static bool isSystemHeader(const DILocation &Where) {
  SmallString<128> Path = fullPath(Where);
  return Path.starts_with("/usr/include/") || Path.starts_with("/usr/lib/") ||
         Path.str().contains("/include/c++/") ||
         sys::path::filename(Path) == "offload.h";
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

static bool isFortran(const DISubprogram *Scope) {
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

/// Builds without -g keep lines but no names, so this reads the name from the
/// file: `a`, `p->a` or `m.data`.
static std::string identifierAt(const DebugLoc &Use) {
  DebugLoc Where = inUserCode(Use);
  if (!Where || !Where.getCol() || !sys::fs::is_regular_file(fullPath(*Where)))
    return "";
  auto File = MemoryBuffer::getFile(fullPath(*Where));
  if (!File)
    return "";
  line_iterator Line(**File, /*SkipBlanks=*/false);
  while (!Line.is_at_end() && Line.line_number() < Where.getLine())
    ++Line;
  if (Line.is_at_end())
    return "";
  auto IsInName = [](char C) {
    return isAlnum(C) || !isASCII(C) || C == '_' || C == '.';
  };
  size_t Begin = std::min<size_t>(Where.getCol() - 1, Line->size()),
         End = Begin;
  while (Begin && (IsInName((*Line)[Begin - 1]) ||
                   Line->take_front(Begin).ends_with("->")))
    Begin -= (*Line)[Begin - 1] == '>' ? 2 : 1;
  while (End < Line->size() &&
         (IsInName((*Line)[End]) || Line->substr(End).starts_with("->")))
    End += (*Line)[End] == '-' ? 2 : 1;
  StringRef Name = Line->slice(Begin, End), Rest = Line->substr(End);
  if (End < Where.getCol() || isDigit(Name[0]) || Rest.starts_with("::"))
    return "";
  return (Rest.starts_with("(") ? Name.rsplit('.').first : Name)
      .str(); // As in v.at(i).
}

static std::string debugName(Value &V) {
  if (auto *Local = LocalAsMetadata::getIfExists(&V))
    for (DbgVariableRecord *Record : Local->getAllDbgVariableRecordUsers())
      return Record->getVariable()->getName().str();
  return "";
}

/// flang gives all of a statement one column, and an array's address comes from
/// its descriptor.
static std::string fortranName(Value *V,
                               function_ref<Value *(Value *)> InCaller) {
  constexpr unsigned MostSteps = 8;
  for (unsigned Step = 0; Step < MostSteps; ++Step) {
    V = InCaller ? InCaller(V) : V;
    if (isa<GlobalVariable>(V) && !V->getName().starts_with("_QQ"))
      return lastFortranName(V->getName()).str();
    if (std::string Name = debugName(*V); !Name.empty())
      return Name;
    if (!isa<LoadInst, GEPOperator, FreezeInst, PHINode>(V))
      break;
    V = cast<User>(V)->getOperand(0);
  }
  return isa<CallInst>(V) && V->getType()->isPointerTy() ? "a temporary array"
                                                         : "";
}

std::string offload::sourceName(Value &V, const DebugLoc &Use,
                                function_ref<Value *(Value *)> InCaller) {
  if (Use && isFortran(Use->getScope()->getSubprogram()))
    return fortranName(&V, InCaller);
  if (auto *Global = dyn_cast<GlobalVariable>(&V);
      Global && !Global->hasPrivateLinkage())
    return demangle(Global->getName());
  std::string Name = identifierAt(Use);
  return Name.empty() ? debugName(V) : Name;
}
