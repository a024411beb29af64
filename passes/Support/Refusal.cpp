//===- Refusal.cpp - The error that leaves a loop serial ------------------===//

#include "Support/Refusal.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace offload;

namespace {

struct Wording {
  StringLiteral Tag, What, Fix;
};

constexpr Wording Wordings[] = {
#define REASON(Name, Tag, What, Fix) {Tag, What, Fix},
#include "Support/Reasons.def"
};

const Wording &wording(Reason Why) { return Wordings[unsigned(Why)]; }

} // namespace

char Refusal::ID;

Refusal Refusal::from(Error E) {
  Refusal Result(Reason::TooComplex, {}, "");
  handleAllErrors(std::move(E), [&](const Refusal &R) { Result = R; });
  return Result;
}

StringRef Refusal::tag() const { return wording(Why).Tag; }
StringRef Refusal::fix() const { return wording(Why).Fix; }

void Refusal::log(raw_ostream &OS) const {
  auto [Before, After] = wording(Why).What.split("{0}");
  OS << Before << (wording(Why).What.contains("{0}") ? Subject : "") << After;
}

Error offload::refuse(Reason Why, const Instruction *At, const Twine &Subject) {
  return make_error<Refusal>(Why, At ? At->getDebugLoc() : DebugLoc(),
                             Subject.str());
}
