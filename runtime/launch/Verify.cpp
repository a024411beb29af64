//===- Verify.cpp - OFFLOAD_VERIFY ----------------------------------------===//

#include "launch/Verify.h"

#include "support/HostMemory.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <cinttypes>
#include <cmath>
#include <cstring>

namespace offload::rt {

using namespace abi;

Verification::Verification(const Execution &Run, const Footprint &Data,
                           std::string DeviceName, const abi::Region &Region)
    : Unit(&Run.Record), DeviceName(std::move(DeviceName)),
      RegionName(format("at %s:%" PRIu64 " (%s)", Region.File, Region.Line,
                        Region.Function)) {
  for (Word I = 0; I < Run.Unit.NumArrays; ++I) {
    const Array &Kind = Run.Unit.Arrays[I];
    // The serial loops do not fill the unit's own buffer.
    if (Kind.Flags & ArrayCell || Run.View.Passed.holds(Run.Call.Bases[I]))
      continue;
    const Extent &Stores = Data.Stores[I];
    Output Out{
        Kind.Name ? Kind.Name : "", Kind.Element, Run.Call.Bases[I], {}, {}};
    for (Word F = 0; F < Run.Unit.NumFields; ++F)
      if (Run.Unit.Fields[F].Array == I)
        Out.Fields.push_back(Run.Unit.Fields[F]);
    auto Keep = [&](Range R, const StridedRange &Runs) {
      Piece &P = Out.Pieces.emplace_back();
      P.Runs = Runs;
      P.Of = R;
      P.Values.resize(R.size());
      readCarefully(P.Values.data(), R);
    };
    for (Range R : Stores.Solid)
      Keep(R, StridedRange::solid(R));
    for (const StridedRange &Runs : Stores.Strided)
      for (Range R : coverOf(Runs))
        Keep(R, Runs);
    Outputs.push_back(std::move(Out));
  }
}

namespace {

/// Calls Visit with a value of the type that an ElementKind stands for.
template <typename Visitor> void withType(Word Element, Visitor Visit) {
  switch (Element) {
  case Int16:
    return Visit(int16_t());
  case Int32:
    return Visit(int32_t());
  case Int64:
    return Visit(int64_t());
  case Float32:
    return Visit(float());
  case Float64:
    return Visit(double());
  default:
    return Visit(uint8_t());
  }
}

template <typename Element> Element load(const void *From) {
  Element Value;
  std::memcpy(&Value, From, sizeof Value);
  return Value;
}

/// Each of a sum's \p Terms may add a rounding error, mostly in the serial
/// loop.
template <typename Element> double toleranceOf(Word Terms = 0) {
  if constexpr (!std::is_floating_point_v<Element>)
    return 0;
  return settings().Tolerance.value_or(
      std::max(sizeof(Element) == 4 ? 1e-4 : 1e-9,
               double(Terms) * std::numeric_limits<Element>::epsilon() / 4));
}

template <typename Element>
bool isClose(Element Got, Element Wanted, double Tolerance, double Typical) {
  if constexpr (std::is_floating_point_v<Element>) {
    if (std::isnan(Got) || std::isnan(Wanted))
      return std::isnan(Got) && std::isnan(Wanted);
    if (std::isfinite(Wanted) && Tolerance > 0)
      return std::fabs(double(Got) - Wanted) <=
             Tolerance * (std::fabs(Wanted) + Typical);
  }
  return Got == Wanted;
}

template <typename Element> std::string print(Element Value) {
  if constexpr (std::is_floating_point_v<Element>)
    return format("%.*g", std::numeric_limits<Element>::max_digits10,
                  double(Value));
  else
    return std::to_string(Value);
}

struct Difference {
  Address At = UINT64_MAX;
  uint64_t ElementBytes = 1;
  std::string Device, Serial;
};

/// Compares the elements that a piece's runs hold.
template <typename Element> class Scanner {
public:
  /// With \p Only, just that field's, given the array's base.
  Scanner(const StridedRange &Runs, Range Of, const char *Device, char *Serial,
          const Field *Only, Address Base)
      : Runs(Runs), Of(Of), Device(Device), Serial(Serial), Only(Only),
        Base(Base) {}

  /// Notes the first that differs. Those before it become equal in Serial, so
  /// that a later scan of the bytes passes over them.
  void findFirst(Difference &First) const {
    double Tolerance = toleranceOf<Element>();
    double Typical = Tolerance > 0 ? typicalMagnitude() : 0;
    walk([&](Address A, Element Got, Element Wanted) {
      if (isClose(Got, Wanted, Tolerance, Typical)) {
        std::memcpy(Serial + (A - Of.Begin), Device + (A - Of.Begin),
                    sizeof Got);
        return true;
      }
      if (A < First.At)
        First = {A, sizeof(Element), print(Got), print(Wanted)};
      return false;
    });
  }

private:
  template <typename Visitor> void walk(Visitor Visit) const {
    Runs.walk(Of, [&](Range Run) {
      Address A = Run.Begin, Step = sizeof(Element);
      if (Only) {
        Step = Only->Period ? Only->Period : AddressLimit;
        A += ((Base + Only->Offset) % Step + Step - A % Step) % Step;
      }
      for (; A + sizeof(Element) <= Run.End; A += Step)
        if (!Visit(A, load<Element>(Device + (A - Of.Begin)),
                   load<Element>(Serial + (A - Of.Begin))))
          return false;
      return true;
    });
  }

  /// The median. An element near zero is often the difference of larger ones,
  /// and carries their rounding error.
  double typicalMagnitude() const {
    std::vector<double> Sizes;
    walk([&](Address, Element, Element Wanted) {
      if (std::isfinite(double(Wanted)))
        Sizes.push_back(std::fabs(double(Wanted)));
      return true;
    });
    if (Sizes.empty())
      return 0;
    auto Middle = Sizes.begin() + Sizes.size() / 2;
    std::nth_element(Sizes.begin(), Middle, Sizes.end());
    return *Middle;
  }

  const StridedRange &Runs;
  Range Of;
  const char *Device;
  char *Serial;
  const Field *Only;
  Address Base;
};

} // namespace

void Verification::expect(const char *Name, Address At, Word Value,
                          Word Element, Word Terms) {
  // A variable that no iteration assigns need not exist.
  withType(Element, [&](auto Example) {
    if (isReadable(Range::sized(At, sizeof Example)))
      Scalars.push_back({Name, At, Element, Terms, Value, Value, 0});
  });
}

void Verification::sample() {
  for (Scalar &S : Scalars)
    withType(S.Element, [&](auto Example) {
      readUnchecked(&S.Serial, Range::sized(S.At, sizeof Example));
      double Size = std::fabs(double(load<decltype(Example)>(&S.Serial)));
      if (S.Terms && std::isfinite(Size))
        S.Peak = std::max(S.Peak, Size);
    });
}

Error Verification::mismatch(const std::string &What, const std::string &Device,
                             const std::string &Serial) const {
  return {Reason::Mismatch, "in the region " + RegionName + ", " + What +
                                " is " + Device + " on " + DeviceName +
                                " but " + Serial + " in serial code"};
}

Error Verification::compare(const Output &Out) const {
  Difference First;
  for (const Piece &P : Out.Pieces) {
    std::vector<char> Serial(P.Of.size());
    readCarefully(Serial.data(), P.Of);
    auto Scan = [&](Word Element, const Field *Only) {
      withType(Element, [&](auto Example) {
        Scanner<decltype(Example)>(P.Runs, P.Of, P.Values.data(), Serial.data(),
                                   Only, Out.Base)
            .findFirst(First);
      });
    };
    for (const Field &Each : Out.Fields)
      Scan(Each.Element, &Each);
    Scan(Out.Element, nullptr);
  }
  if (First.At == UINT64_MAX)
    return {};
  bool InBytes = Out.Element == Bytes;
  std::string Element =
      Out.Base ? format("%s[%" PRId64 "]%s", Out.Name.c_str(),
                        int64_t(First.At - Out.Base) /
                            int64_t(InBytes ? 1 : First.ElementBytes),
                        InBytes ? ", counted in bytes," : "")
               : format("the element of %s at %p", Out.Name.c_str(),
                        static_cast<void *>(pointerTo(First.At)));
  return mismatch(Element, First.Device, First.Serial);
}

Error Verification::compare(const Scalar &S) const {
  Error Result;
  withType(S.Element, [&](auto Example) {
    using Element = decltype(Example);
    Element Got = load<Element>(&S.Device), Wanted = load<Element>(&S.Serial);
    if (!isClose(Got, Wanted, toleranceOf<Element>(S.Terms), S.Peak))
      Result = mismatch(S.Name, print(Got), print(Wanted));
  });
  return Result;
}

void Verification::countIn(VerifyTally &Tally) const {
  ++Tally.Runs;
  Tally.Devices.insert(DeviceName);
  for (const Output &Out : Outputs)
    for (const Piece &P : Out.Pieces) {
      Tally.Names.insert(Out.Name);
      P.Runs.walk(P.Of, [&](Range Run) {
        Tally.Bytes += Run.size();
        return true;
      });
    }
  for (const Scalar &S : Scalars) {
    Tally.Names.insert(S.Name);
    withType(S.Element, [&](auto Example) { Tally.Bytes += sizeof Example; });
  }
}

Error Verification::compare() const {
  for (const Output &Out : Outputs)
    OFFLOAD_TRY(compare(Out));
  for (const Scalar &S : Scalars)
    OFFLOAD_TRY(compare(S));
  return {};
}

} // namespace offload::rt
