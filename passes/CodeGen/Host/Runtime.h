//===- Runtime.h - Calls and records of the runtime's ABI -----------------===//
//
// Writes the calls and the constant records that runtime/abi/ declares.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_RUNTIME_H
#define OFFLOAD_PASSES_CODEGEN_HOST_RUNTIME_H

#include "abi/Abi.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/IRBuilder.h"
#include <map>

namespace offload {

class Runtime {
public:
  explicit Runtime(llvm::Module &M) : M(M) {}

  /// Calls __offload_<Name>. Integer arguments become words, and nothing
  /// throws.
  llvm::CallInst *call(llvm::IRBuilderBase &B, llvm::StringRef Name,
                       llvm::ArrayRef<llvm::Value *> Arguments,
                       llvm::Type *Result = nullptr);

  llvm::Constant *word(abi::Word Number);
  llvm::Constant *null();
  /// With a NUL at its end.
  llvm::Constant *text(llvm::StringRef Text);

  /// Words and pointers, one after the other. Records with a State are
  /// writable.
  llvm::GlobalVariable *record(llvm::ArrayRef<llvm::Constant *> Fields,
                               bool Writable = false);

  /// An abi::Site.
  llvm::Constant *site(const llvm::DebugLoc &Where, const llvm::Function &F,
                       llvm::StringRef Reason = "");

  llvm::Module &M;

private:
  llvm::StringMap<llvm::Constant *> Texts;
  std::map<std::tuple<std::string, unsigned, std::string>, llvm::Constant *>
      Sites;
};

/// Fills an array of words on the stack.
llvm::Value *storeWords(llvm::IRBuilderBase &B,
                        llvm::ArrayRef<llvm::Value *> Words);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_RUNTIME_H
