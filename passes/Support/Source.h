//===- Source.h - Places and names as the user wrote them -----------------===//
//
// After inlining, IR has mangled names and locations in headers. Remarks and
// reports need the variables and lines that the user knows.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_SOURCE_H
#define OFFLOAD_PASSES_SUPPORT_SOURCE_H

#include "llvm/IR/DebugLoc.h"
#include <string>

namespace llvm {
class Function;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace offload {

/// Where, or the user's call that led there if it is in a system header.
llvm::DebugLoc inUserCode(const llvm::DebugLoc &Where);

struct SourceLine {
  std::string File;
  unsigned Line; ///< Zero without line information.
};

SourceLine sourceLine(const llvm::DebugLoc &Where, const llvm::Function &F);

/// Whether flang wrote the module, or a part of it.
bool hasFortran(const llvm::Module &M);

/// The function's symbol, or that of the user's function that it is a copy of.
llvm::StringRef sourceSymbol(const llvm::Function &F);

/// Makes To known by the name of From.
void copySourceName(const llvm::Function &From, llvm::Function &To);

/// The demangled name, without parameters.
std::string sourceName(const llvm::Function &F);

/// The variable's name, from the symbol table or debug information, or else
/// the identifier that the source has at Use. Empty if there is none.
/// InCaller maps a value of a scratch copy to the user's.
std::string
sourceName(llvm::Value &V, const llvm::DebugLoc &Use,
           llvm::function_ref<llvm::Value *(llvm::Value *)> InCaller = {});

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_SOURCE_H
