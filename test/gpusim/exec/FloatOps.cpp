//===- FloatOps.cpp - Floating-point arithmetic ---------------------------===//
//
// Approximate instructions give the nearest result, which is within the error
// that PTX allows them, but not the hardware's bit for bit.
//
//===----------------------------------------------------------------------===//

#include "exec/Decoder.h"
#include "exec/FloatMath.h"
#include "exec/Warp.h"

namespace gpusim {

namespace {

// All have three inputs, so that one slow handler serves them. Those that an
// instruction lacks read register 0.
template <typename T> T add(T A, T B, T) { return canonical(A + B); }
template <typename T> T sub(T A, T B, T) { return canonical(A - B); }
template <typename T> T mul(T A, T B, T) { return canonical(A * B); }
template <typename T> T div(T A, T B, T) { return canonical(A / B); }
template <typename T> T rcp(T A, T, T) { return canonical(1 / A); }
template <typename T> T neg(T A, T, T) { return -A; }
template <typename T> T abs(T A, T, T) { return std::fabs(A); }
template <typename T> T sqrt(T A, T, T) { return canonical(std::sqrt(A)); }
template <typename T> T copysign(T A, T B, T) { return std::copysign(B, A); }
template <typename T> T fma(T A, T B, T C) {
  return canonical(std::fma(A, B, C));
}

/// A NaN loses, and -0 is less than +0.
template <typename T> T min(T A, T B, T) {
  return canonical(std::isnan(B) || A < B || (A == B && std::signbit(A)) ? A
                                                                         : B);
}
template <typename T> T max(T A, T B, T) {
  return canonical(std::isnan(B) || A > B || (A == B && std::signbit(B)) ? A
                                                                         : B);
}
template <typename T> T minOrNaN(T A, T B, T C) {
  return std::isnan(A) || std::isnan(B) ? canonical(A + B) : min(A, B, C);
}
template <typename T> T maxOrNaN(T A, T B, T C) {
  return std::isnan(A) || std::isnan(B) ? canonical(A + B) : max(A, B, C);
}

template <typename T> T rsqrt(T A, T, T) {
  return canonical(T(1 / std::sqrt(double(A))));
}
template <typename T> T sin(T A, T, T) { return canonical(std::sin(A)); }
template <typename T> T cos(T A, T, T) { return canonical(std::cos(A)); }
template <typename T> T tanh(T A, T, T) { return canonical(std::tanh(A)); }
template <typename T> T ex2(T A, T, T) { return canonical(std::exp2(A)); }
template <typename T> T lg2(T A, T, T) { return canonical(std::log2(A)); }

/// The reciprocal of a divisor above 2^126 is lost.
template <typename T> T roughDiv(T A, T B, T) {
  return canonical(std::fabs(B) > T(0x1p126) ? A * flush(1 / B) : A / B);
}

/// The seeds of Newton's method see and give only the upper half of a double.
template <double (*Exact)(double, double, double)> double seed(double A) {
  auto UpperHalf = [](double X) {
    return unpack<double>(X == X ? pack(flush(X)) >> 32 << 32
                                 : uint64_t(0x7fffffff) << 32);
  };
  return UpperHalf(Exact(UpperHalf(A), 0, 0));
}

template <typename T, T (*Function)(T, T, T)>
void modified(Warp &W, const Instruction &I, Mask Lanes) {
  RoundingScope Scope(I.Round);
  forLanes(Lanes, [&](unsigned L) {
    auto Input = [&](unsigned N) {
      T Value = unpack<T>(W.in(I.In[N])[L]);
      return I.Flushes ? flush(Value) : Value;
    };
    volatile T A = Input(0), B = Input(1), C = Input(2);
    volatile T Result = Function(A, B, C);
    T Value = I.Flushes ? flush<T>(Result) : Result;
    W.out(I.Out[0])[L] = pack(I.Saturates ? saturate(Value) : Value);
  });
}

template <typename T> void classify(Warp &W, const Instruction &I, Mask Lanes) {
  const uint64_t *A = W.in(I.In[0]);
  W.set(I.Out[0], Lanes, lanesWhere([&](unsigned L) {
          T X = unpack<T>(A[L]);
          bool IsTiny = std::fpclassify(X) == FP_SUBNORMAL;
          bool Answers[] = {std::isfinite(X),
                            std::isinf(X),
                            !std::isnan(X),
                            std::isnan(X),
                            std::isfinite(X) && !IsTiny,
                            IsTiny};
          return Answers[I.Mode];
        }));
}

struct Operation {
  std::string_view Opcode, Variant;
  unsigned Inputs;
  /// For float and double: the plain handlers, then the modified ones.
  std::array<Handler, 4> Handlers;
  Cost Single, Double;
};

#define HANDLERS(F)                                                            \
  {lanewise<F<float>>, lanewise<F<double>>, modified<float, F<float>>,         \
   modified<double, F<double>>}

constexpr Cost One32{Pipe::Fp32, 1, 4}, One64{Pipe::Fp64, 1, 8},
    Folded{Pipe::Fp32, 0, 0}, Table{Pipe::Special, 1, 20},
    Newton32{Pipe::Fp32, 10, 60}, Newton64{Pipe::Fp64, 10, 125},
    Choose64{Pipe::Fp64, 2, 20};

/// The first match counts.
constexpr Operation Operations[] = {
    {"add", "", 2, HANDLERS(add), One32, One64},
    {"sub", "", 2, HANDLERS(sub), One32, One64},
    {"mul", "", 2, HANDLERS(mul), One32, One64},
    {"fma", "", 3, HANDLERS(fma), One32, One64},
    {"mad", "", 3, HANDLERS(fma), One32, One64},
    {"neg", "", 1, HANDLERS(neg), Folded, Folded},
    {"abs", "", 1, HANDLERS(abs), Folded, Folded},
    {"copysign", "", 2, HANDLERS(copysign), One32, One32},
    {"min", "NaN", 2, HANDLERS(minOrNaN), One32, Choose64},
    {"max", "NaN", 2, HANDLERS(maxOrNaN), One32, Choose64},
    {"min", "", 2, HANDLERS(min), One32, Choose64},
    {"max", "", 2, HANDLERS(max), One32, Choose64},
    {"div", "approx", 2, HANDLERS(roughDiv), Table, Newton64},
    {"div", "full", 2, HANDLERS(div), Table, Newton64},
    {"div", "", 2, HANDLERS(div), Newton32, Newton64},
    {"rcp", "approx", 1, HANDLERS(rcp), Table, Table},
    {"rcp", "", 1, HANDLERS(rcp), Newton32, Newton64},
    {"sqrt", "approx", 1, HANDLERS(sqrt), Table, Newton64},
    {"sqrt", "", 1, HANDLERS(sqrt), Newton32, Newton64},
    {"rsqrt", "approx", 1, HANDLERS(rsqrt), Table, Newton64},
    {"sin", "approx", 1, HANDLERS(sin), Table, Table},
    {"cos", "approx", 1, HANDLERS(cos), Table, Table},
    {"tanh", "approx", 1, HANDLERS(tanh), Table, Table},
    {"ex2", "approx", 1, HANDLERS(ex2), Table, Table},
    {"lg2", "approx", 1, HANDLERS(lg2), Table, Table},
};

#undef HANDLERS

} // namespace

bool decodeFloat(Decoder &D) {
  Instruction &I = D.I;
  if (!D.peekType().isFloat())
    return false;
  I.Ty = D.takeType();
  if (I.Ty.Bytes < 4)
    D.unsupported();
  bool IsDouble = I.Ty.Bytes == 8;
  if (D.is("testp")) {
    I.Mode = D.needOneOf(
        {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    I.Run = IsDouble ? classify<double> : classify<float>;
    D.uniform(1);
    return true;
  }
  I.Round = Rounding(std::max(D.takeOneOf({"rn", "rz", "rm", "rp"}), 0));
  I.Flushes = D.take("ftz");
  I.Saturates = D.take("sat");
  bool IsModified = I.Round != Rounding::Nearest || I.Flushes || I.Saturates;
  for (const Operation &Op : Operations) {
    if (!D.is(Op.Opcode) || (!Op.Variant.empty() && !D.take(Op.Variant)))
      continue;
    D.uniform(Op.Inputs);
    I.Run = Op.Handlers[2 * IsModified + IsDouble];
    I.Price = IsDouble ? Op.Double : Op.Single;
    if (IsDouble && I.Flushes) {
      I.Run = D.is("rcp")     ? lanewise<seed<rcp<double>>>
              : D.is("rsqrt") ? lanewise<seed<rsqrt<double>>>
                              : nullptr;
      I.Price = Table;
    }
    return true;
  }
  D.unsupported();
}

} // namespace gpusim
