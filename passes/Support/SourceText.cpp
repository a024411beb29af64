//===- SourceText.cpp - Expressions as the source file has them -----------===//

#include "Support/SourceText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace offload;

namespace {

struct FileLines {
  std::unique_ptr<MemoryBuffer> Text;
  SmallVector<StringRef, 0> Lines;
};

/// A line, cut at a column.
struct TextCursor {
  explicit TextCursor(const DILocation &Where);

  StringRef before() const { return Line.take_front(At); }
  StringRef rest() const { return Line.substr(At); }

  StringRef Line;
  size_t At = 0;
};

} // namespace

std::string offload::fullPath(const DILocation &Where) {
  SmallString<128> Path(Where.getFilename());
  if (!sys::path::is_absolute(Path)) {
    Path = Where.getDirectory();
    sys::path::append(Path, Where.getFilename());
  }
  return Path.str().str();
}

TextCursor::TextCursor(const DILocation &Where) {
  static thread_local StringMap<FileLines> Files;
  auto [Known, IsNew] = Files.try_emplace(fullPath(Where));
  FileLines &File = Known->second;
  // Reading a pipe would take the compiler's input, or wait for ever.
  if (IsNew && sys::fs::is_regular_file(Known->first()))
    if (auto Text = MemoryBuffer::getFile(Known->first())) {
      File.Text = std::move(*Text);
      File.Text->getBuffer().split(File.Lines, '\n');
    }
  if (Where.getLine() && Where.getLine() <= File.Lines.size() &&
      Where.getColumn() &&
      Where.getColumn() <= File.Lines[Where.getLine() - 1].size()) {
    Line = File.Lines[Where.getLine() - 1];
    At = Where.getColumn() - 1;
  }
}

static bool isInName(char C) { return isAlnum(C) || !isASCII(C) || C == '_'; }

static StringRef firstName(StringRef Text) {
  return Text.empty() || isDigit(Text[0]) ? "" : Text.take_while(isInName);
}

/// The length of the brackets with which the text starts, or zero.
static size_t bracketsAtStart(StringRef Text, char Open, char Close) {
  int Depth = 0;
  for (size_t At = 0; At < Text.size() && Text[0] == Open; ++At)
    if (!(Depth += (Text[At] == Open) - (Text[At] == Close)))
      return At + 1;
  return 0;
}

/// The length of the () or [] with which the text ends, or zero.
static size_t bracketsAtEnd(StringRef Text) {
  if (!Text.ends_with(")") && !Text.ends_with("]"))
    return 0;
  int Depth = 0;
  for (size_t At = Text.size(); At--;)
    if (!(Depth += StringRef(")]").contains(Text[At]) -
                   StringRef("([").contains(Text[At])))
      return Text.size() - At;
  return 0;
}

static bool dropSelector(StringRef &Text, bool (StringRef::*Drop)(StringRef)) {
  return (Text.*Drop)(".") || (Text.*Drop)("->") || (Text.*Drop)("::");
}

/// The `levels[k].grid->u` with which the text ends.
static StringRef pathAtEnd(StringRef Text) {
  StringRef Left = Text;
  do {
    while (size_t Length = bracketsAtEnd(Left))
      Left = Left.drop_back(Length);
    while (!Left.empty() && isInName(Left.back()))
      Left = Left.drop_back();
  } while (dropSelector(Left, &StringRef::consume_back));
  return Text.drop_front(Left.size());
}

/// The path through the name at the cursor, which moves behind it. clang points
/// at the last member for some expressions, and at the first for others.
static StringRef takePath(TextCursor &C) {
  if (firstName(C.rest()).empty())
    return "";
  for (StringRef Next = C.rest(); !firstName(Next).empty();) {
    Next = Next.drop_while(isInName);
    C.At = C.Line.size() - Next.size();
    if (!dropSelector(Next, &StringRef::consume_front))
      break;
  }
  return pathAtEnd(C.before());
}

/// Moves past `*`, `(`, `(double *)` and `const_cast<T>(`.
static void skipPrefixes(TextCursor &C) {
  for (;;) {
    StringRef Rest = C.rest(), Name = firstName(Rest);
    size_t Group = bracketsAtStart(Rest, '(', ')');
    if (Name.ends_with("_cast"))
      C.At += Name.size() + bracketsAtStart(Rest.substr(Name.size()), '<', '>');
    else if (Group && Rest.take_front(Group - 1).rtrim().ends_with("*"))
      C.At += Group;
    else if (!Rest.empty() && StringRef("*&( ").contains(Rest[0]))
      ++C.At;
    else
      return;
  }
}

/// Empty for what cannot be a name that helps.
static std::string asName(StringRef Text) {
  constexpr size_t Longest = 48;
  Text.consume_front("this->");
  if (Text.size() > Longest || Text.starts_with(".") || Text.starts_with("-") ||
      is_contained({"return", "for", "while", "do", "if", "this", "new",
                    "delete", "auto", "const", "sizeof"},
                   Text) ||
      (!Text.empty() && isDigit(Text[0])))
    return "";
  return Text.str();
}

/// The range of a `for (x : range)`, whose hidden code is at the colon.
static std::optional<StringRef> rangeAt(const TextCursor &C) {
  if (!C.rest().starts_with(":") || C.rest().starts_with("::"))
    return std::nullopt;
  size_t Length = bracketsAtStart("(" + C.rest().drop_front().str(), '(', ')');
  return Length ? C.rest().slice(1, Length - 1).trim() : "";
}

std::string offload::objectAt(const DILocation &Where,
                              const InlinedCall &Inner) {
  TextCursor C(Where);
  if (std::optional<StringRef> Range = rangeAt(C))
    return asName(*Range);
  skipPrefixes(C);
  StringRef Path = takePath(C), Object = Path;
  while (!Object.empty() && isInName(Object.back()))
    Object = Object.drop_back();
  bool NamesCallee = Path.drop_front(Object.size()) == Inner.Name;
  if (!NamesCallee) // Brackets belong to a constructor, operator() or macro.
    return C.rest().ltrim().starts_with("(") && Inner.Name.empty()
               ? ""
               : asName(Path);
  // The user's own member function names its array better than this does.
  return Inner.IsLibrary &&
                 (Object.consume_back(".") || Object.consume_back("->"))
             ? asName(Object)
             : "";
}

std::string offload::firstArgumentAt(const DILocation &Where) {
  TextCursor C(Where);
  if (takePath(C).empty() || !C.rest().starts_with("("))
    return "";
  skipPrefixes(C);
  StringRef Path = takePath(C);
  if (Path.consume_back(".begin") || Path.consume_back(".data") ||
      Path.consume_back("->begin") || !C.rest().starts_with("("))
    return asName(Path);
  return "";
}

std::string offload::assignedAt(const DILocation &Where) {
  TextCursor C(Where);
  StringRef Operator = C.rest().ltrim("+-*/%&|^<>");
  bool Steps = C.rest().starts_with("++") || C.rest().starts_with("--");
  if (Steps && !firstName(C.rest().substr(2)).empty()) {
    C.At += 2;
    StringRef Path = takePath(C);
    return asName(
        (Path + C.rest().take_front(bracketsAtStart(C.rest(), '[', ']')))
            .str());
  }
  if (!Steps && (!Operator.starts_with("=") || Operator.starts_with("==") ||
                 C.rest().starts_with("<=") || C.rest().starts_with(">=")))
    return "";
  StringRef Left = C.before().rtrim(), Path = pathAtEnd(Left);
  bool Follows = Left.drop_back(Path.size()).ends_with("*");
  return Path.empty() ? "" : asName(Left.take_back(Path.size() + Follows));
}

std::string offload::variableAt(const DILocation &Where) {
  TextCursor C(Where);
  if (std::optional<StringRef> Range = rangeAt(C))
    return asName(*Range);
  std::string Path = assignedAt(Where);
  if (Path.empty())
    Path = (takePath(C) + C.rest().ltrim().take_front()).str();
  // What stands at a call is its result, which has no name.
  return StringRef(Path).ends_with("(") || StringRef(Path).contains("::")
             ? ""
             : asName(firstName(Path));
}

std::string offload::calleeAt(const DILocation &Where) {
  TextCursor C(Where);
  return asName(takePath(C));
}
