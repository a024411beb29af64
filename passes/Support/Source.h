//===- Source.h - Places and names as the user wrote them -----------------===//
//
// After inlining, IR has mangled names and locations in headers. Remarks and
// reports need the variables and lines that the user knows.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_SOURCE_H
#define OFFLOAD_PASSES_SUPPORT_SOURCE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DebugLoc.h"
#include <string>

namespace llvm {
class CallBase;
class DISubprogram;
class Function;
class GlobalVariable;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace offload {

/// Where, or the user's call that led there if it is in a system header.
llvm::DebugLoc inUserCode(const llvm::DebugLoc &Where);

/// Whether it is in a system header.
bool isInLibrary(const llvm::DebugLoc &Where);

/// Whether both are in one function, and in one inlined copy of it.
bool inSameCall(const llvm::DILocation &Left, const llvm::DILocation &Right);

struct SourceLine {
  std::string File;
  unsigned Line; ///< Zero without line information.
};

SourceLine sourceLine(const llvm::DebugLoc &Where, const llvm::Function &F);

/// Whether flang wrote the module, or a part of it.
bool hasFortran(const llvm::Module &M);
bool isFortran(const llvm::DISubprogram *Scope);

/// The function's symbol, or that of the user's function that it is a copy of.
llvm::StringRef sourceSymbol(const llvm::Function &F);

/// Makes To known by the name of From.
void copySourceName(const llvm::Function &From, llvm::Function &To);

/// The demangled name, without parameters.
std::string sourceName(const llvm::Function &F);

/// Empty for the compiler's own.
std::string sourceName(const llvm::GlobalVariable &Global);

/// The library function that the user called, for a place in a system header.
std::string libraryCallName(const llvm::DebugLoc &Where);

/// What the user called: `std::sort`, where the IR calls a part of that.
std::string callName(const llvm::CallBase &Call);

/// The array or container that the source names at Where, or at a call that
/// was inlined to get there. It prefers the function that Near is in.
std::string objectName(const llvm::DebugLoc &Where, const llvm::DebugLoc &Near);

/// The Fortran variable at this address, or an empty string. InCaller maps a
/// value of a scratch copy to the user's.
std::string
fortranName(llvm::Value *Address,
            llvm::function_ref<llvm::Value *(llvm::Value *)> InCaller);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_SOURCE_H
