//===- SourceText.h - Expressions as the source file has them -------------===//
//
// A build without -g keeps lines and columns, but no names. These functions
// read the names from the file. They look at one line, and give an empty string
// when that does not show the answer, as inside a macro or when the file is
// gone.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_SOURCETEXT_H
#define OFFLOAD_PASSES_SUPPORT_SOURCETEXT_H

#include <string>

namespace llvm {
class DILocation;
} // namespace llvm

namespace offload {

/// The file's own path, whatever folder the compiler ran in.
std::string fullPath(const llvm::DILocation &Where);

/// What was inlined at a location, if anything.
struct InlinedCall {
  std::string Name; ///< Without scope or template arguments.
  bool IsLibrary = false;
};

/// The array or container: `a` of `a[i]`, `grid->u` of `grid->u[i]`, `v` of
/// `v.at(i)` and of `for (x : v)`.
std::string objectAt(const llvm::DILocation &Where, const InlinedCall &Inner);

/// The container of a call's first argument: `v` of `std::sort(v.begin(), ...`.
std::string firstArgumentAt(const llvm::DILocation &Where);

/// What the operator there assigns: `s.total` of `s.total += x`.
std::string assignedAt(const llvm::DILocation &Where);

/// The variable with which either of those starts: `s`.
std::string variableAt(const llvm::DILocation &Where);

/// The function as the call names it: `std::sort`, `list.push_back`.
std::string calleeAt(const llvm::DILocation &Where);

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_SOURCETEXT_H
