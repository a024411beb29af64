// The standard library's algorithms, as C++20 implements them.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <complex>
#include <iostream>
#include <memory>
#include <numeric>
#include <offload.h>
#include <valarray>
#include <vector>
using std::vector;
using C = std::complex<float>;
using Z = std::complex<double>;
struct P {
  float x, y, z;
};
struct RGB {
  uint8_t r, g, b;
};
struct S {
  double s;
  int n;
};
typedef float f4 __attribute__((vector_size(16)));
static RGB inv(RGB c) { return {uint8_t(255 - c.r), c.b, c.g}; }
static P add(P a, P b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
struct G {
  int n;
  std::unique_ptr<double[]> d;
  double tot = 0;
  void sum() {
    for (int i = 0; i < n; i++)
      tot += d[i];
  }
};
int main() {
  size_t n = opaque(5000);
  double *x = random_f64(n);
  vector<double> a(x, x + n), b(n), c(n);
  vector<int> k(n);
  for (auto &v : k)
    v = random_u32() % 100;
  vector<Z> z(n);
  vector<C> w(n);
  vector<P> p(n);
  vector<RGB> px(n);
  vector<f4> q(n);
  for (size_t i = 0; i < n; i++)
    z[i] = {a[i], 1 - a[i]}, w[i] = z[i], p[i] = {float(k[i]), 1, 2},
    px[i] = {uint8_t(k[i]), 2, 3}, q[i] = f4{1, 2, 3, float(k[i])};
  int m = opaque(70);
  vector<vector<double>> M(m, vector<double>(m, 1.5)), T(M);
  G g{int(n), std::make_unique<double[]>(n)};
  enter_gpu();
  auto t0 = std::chrono::steady_clock::now();
  std::iota(b.begin(), b.end(), 0.0);
  double d = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  auto c1 = std::count_if(k.begin(), k.end(), [](int v) { return v % 3 == 0; });
  bool an = std::any_of(k.begin(), k.end(), [](int v) { return v > 98; });
  auto f = std::find(k.begin(), k.end(), 77) - k.begin();
  auto mx = std::max_element(a.begin(), a.end()) - a.begin();
  auto mn = std::min_element(k.begin(), k.end()) - k.begin();
  std::partial_sum(a.begin(), a.end(), c.begin());
  std::adjacent_difference(a.begin(), a.end(), b.begin());
  std::fill(c.begin(), c.begin() + n / 2, 2.0);
  std::reverse(b.begin(), b.end());
  vector<int> o(n);
  auto e = std::copy_if(k.begin(), k.end(), o.begin(),
                        [](int v) { return v > 50; }) -
           o.begin();
  Z s = std::accumulate(z.begin(), z.end(), Z{});
  for (size_t i = 0; i < n; i++)
    z[i] = std::exp(z[i]) / (z[i] + 1.0) * std::conj(z[i]) + std::abs(z[i]);
  C ws = 0;
  for (auto &v : w) {
    v = v * v + C(1, 2);
    ws += v;
  }
  P ps{};
  for (auto &v : p)
    ps = add(ps, v);
  for (auto &v : px)
    v = inv(v);
  for (auto &v : q)
    v = v * v + 1;
  S st = std::accumulate(a.begin(), a.end(), S{},
                         [](S t, double v) { return S{t.s + v, t.n + 1}; });
  for (size_t i = 0; i < M.size(); i++)
    for (size_t j = 0; j < M[i].size(); j++)
      M[i][j] += i * j;
  for (auto &r : T)
    for (auto &v : r)
      v *= 2;
  for (int i = 0; i < m; i++)
    for (int j = 0; j < m; j++)
      T[j][i] += M.at(i).at(j);
  for (size_t i = 0; i < n; i++)
    g.d[i] = a.at(i) * std::clamp(b[i], 0.1, 0.5);
  g.sum();
  double hi = 0;
  bool ok = true;
  uint8_t um = 0;
  for (size_t i = 0; i < n; i++) {
    hi = std::max(hi, a[i]);
    ok &= k[i] < 200;
    um = px[i].r > um ? px[i].r : um;
  }
  for (int i = 0; i < m; i++) {
    vector<double> t(m);
    for (int j = 0; j < m; j++)
      t[j] = M[i][m - 1 - j];
    for (int j = 0; j < m; j++)
      M[i][j] = t[j];
  }
  bool al = true;
  for (size_t i = 0; i < n; i++)
    al = al && k[i] < 99;
  std::inclusive_scan(k.begin(), k.end(), k.begin());
  std::cout << "n " << n << std::endl;
  (void)t0;
  exit_gpu();
  printf("%ld %d %ld %ld %ld %ld %d %d %d %d\n", c1, an, f, mx, mn, e, st.n, ok,
         um, al);
  double r[] = {d, s.real(), s.imag(), ps.x, st.s, g.tot, hi};
  check_f64("r", r, 7);
  check_f64("b", b.data(), n);
  check_f64("c", c.data(), n);
  check_f64("z", (double *)z.data(), 2 * n);
  check_f32("w", (float *)w.data(), 2 * n);
  check_bytes("px", px.data(), 3 * n);
  check_f32("q", (float *)q.data(), 4 * n);
  check_bytes("o", o.data(), 4 * n);
  check_bytes("k", k.data(), 4 * n);
  for (int i = 0; i < m; i++)
    check_f64("M", M[i].data(), m), check_f64("T", T[i].data(), m);
}
