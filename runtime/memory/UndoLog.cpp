//===- UndoLog.cpp - Taking back stores to host memory --------------------===//

#include "memory/UndoLog.h"

#include "support/Arithmetic.h"

#include <cstring>

namespace offload::rt {

void UndoLog::note(Range R) {
  while (!R.empty() && !Overflowed) {
    Address Base = alignDown(R.Begin, PageBytes);
    Range Part = R & Range::sized(Base, PageBytes);
    Page &P = Pages[Base];
    if (Part.size() == PageBytes && P.Noted.none()) {
      std::memcpy(P.Old.data(), pointerTo(Base), PageBytes);
      P.Noted.set();
    } else {
      for (Address A = Part.Begin; A < Part.End; ++A)
        if (!P.Noted[A - Base]) {
          P.Noted[A - Base] = true;
          P.Old[A - Base] = *pointerTo(A);
        }
    }
    R.Begin = Part.End;
    if (Pages.size() > Budget / sizeof(Page)) {
      Overflowed = true;
      Pages.clear();
    }
  }
}

void UndoLog::undo() {
  for (const auto &[Base, P] : Pages) {
    if (P.Noted.all())
      std::memcpy(pointerTo(Base), P.Old.data(), PageBytes);
    else
      for (uint64_t I = 0; I < PageBytes; ++I)
        if (P.Noted[I])
          *pointerTo(Base + I) = P.Old[I];
  }
  Pages.clear();
}

} // namespace offload::rt
