//===- Refusal.h - The error that leaves a loop serial --------------------===//
//
// A stage that cannot handle a nest returns `refuse(Reason, ...)`. The pipeline
// turns that into a remark and a line in the report, and tries the inner loops.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_REFUSAL_H
#define OFFLOAD_PASSES_SUPPORT_REFUSAL_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace offload {

enum class Reason {
#define REASON(Name, Tag, What, Fix) Name,
#include "Support/Reasons.def"
};

class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  static char ID;

  Refusal(Reason Why, llvm::DebugLoc Where, std::string Subject)
      : Why(Why), Where(std::move(Where)), Subject(std::move(Subject)) {}

  /// Unwraps an error that refuse() made.
  static Refusal from(llvm::Error E);

  llvm::StringRef tag() const;
  llvm::StringRef fix() const;
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Reason Why;
  llvm::DebugLoc Where; ///< The culprit, if there is a single one.
  std::string Subject;
};

llvm::Error refuse(Reason Why, const llvm::Instruction *At = nullptr,
                   const llvm::Twine &Subject = "");

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_REFUSAL_H
