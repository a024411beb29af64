//===- Variables.h - The names of local variables, without -g -------------===//
//
// LLVM follows a variable through its passes if a debug record describes it. A
// build without -g has no such records, so they are made here: each stack slot
// gets the name that the source file has where the slot is read.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_VARIABLES_H
#define OFFLOAD_PASSES_SUPPORT_VARIABLES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DebugLoc.h"
#include <string>

namespace llvm {
class Function;
class Module;
class Value;
} // namespace llvm

namespace offload {

/// For a function as the front end wrote it.
void declareVariables(llvm::Function &F);

/// Removes those records again, except from functions that wait for the linker.
void dropDeclaredVariables(llvm::Module &M);

/// The variables that hold the value. Given a place in the user's code, only
/// those of its function. A phi's own variable is first.
llvm::SmallVector<std::string, 2> variablesHolding(llvm::Value &V,
                                                   const llvm::DebugLoc &At);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_VARIABLES_H
