// Whole programs as people write them: a ray tracer, a wave, ranks and sorts.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <offload.h>
#include <span>
#include <stdexcept>
#include <vector>
using std::vector;
struct V {
  double x, y, z;
  V operator+(V o) const { return {x + o.x, y + o.y, z + o.z}; }
  V operator-(V o) const { return {x - o.x, y - o.y, z - o.z}; }
  V operator*(double s) const { return {x * s, y * s, z * s}; }
  double dot(V o) const { return x * o.x + y * o.y + z * o.z; }
};
struct Sph {
  V c;
  double r;
};
struct Hit {
  double t;
  int id;
};
static Hit trace(const vector<Sph> &s, V o, V d) {
  Hit h{1e30, -1};
  for (size_t k = 0; k < s.size(); k++) {
    V q = o - s[k].c;
    double b = q.dot(d), D = b * b - q.dot(q) + s[k].r * s[k].r;
    if (D < 0)
      continue;
    double t = -b - std::sqrt(D);
    if (t > 1e-6 && t < h.t)
      h = {t, int(k)};
  }
  return h;
}
struct Field {
  int nx, ny;
  vector<float> v;
  Field(int a, int b) : nx(a), ny(b), v(a * b, 1) {}
  float &operator()(int i, int j) {
    return v[(j + ny) % ny * nx + (i + nx) % nx];
  }
};
struct Wave {
  Field a, b, c;
  void step() {
    for (int j = 0; j < a.ny; j++)
      for (int i = 0; i < a.nx; i++)
        c(i, j) = 2 * b(i, j) - a(i, j) +
                  .1f * (b(i + 1, j) + b(i - 1, j) + b(i, j + 1) + b(i, j - 1) -
                         4 * b(i, j));
    std::swap(a, b);
    std::swap(b, c);
  }
};
int main() {
  int n = opaque(64), N = n * n;
  vector<Sph> s(9);
  for (auto &p : s)
    p = {{random_unit() * 2 - 1, random_unit() * 2 - 1, 4}, .3};
  vector<double> img(N);
  Wave w{{n, n}, {n, n}, {n, n}};
  w.b(3, 4) = 2;
  vector<vector<int>> adj(N);
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 1 + i % 4; k++)
      adj[i].push_back(random_u32() % N);
  vector<double> pr(N, 1. / N), nx(N);
  vector<int> lev(N, -1);
  lev[3] = 0;
  vector<unsigned> key(N), tmp(N);
  for (auto &k : key)
    k = random_u32() % 256;
  vector<std::array<float, 3>> pts(N);
  for (auto &p : pts)
    p = {float(random_unit()), float(random_unit()), 1};
  enter_gpu();
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      V d{(x - n / 2.) / n, (y - n / 2.) / n, 1};
      d = d * (1 / std::sqrt(d.dot(d)));
      V o{0, 0, 0};
      double c = 0, f = 1;
      for (int b = 0; b < 3; b++) {
        Hit h = trace(s, o, d);
        if (h.id < 0)
          break;
        o = o + d * h.t;
        V m = (o - s[h.id].c) * (1 / s[h.id].r);
        c += f * std::max(0., m.y);
        f *= .5;
        d = d - m * (2 * d.dot(m));
      }
      img[y * n + x] = c;
    }
  for (int t = 0; t < 5; t++)
    w.step();
  for (int t = 0; t < 3; t++) {
    std::fill(nx.begin(), nx.end(), .15 / N);
    for (int i = 0; i < N; i++)
      for (int j : adj[i])
        nx[j] += .85 * pr[i] / adj[i].size();
    pr.swap(nx);
  }
  std::array<unsigned, 256> h{};
  for (unsigned k : key)
    ++h[k];
  std::exclusive_scan(h.begin(), h.end(), h.begin(), 0u);
  for (int k = 2; k <= N; k *= 2)
    for (int j = k / 2; j > 0; j /= 2)
      for (int i = 0; i < N; i++) {
        int l = i ^ j;
        if (l > i && ((i & k) == 0) == (key[i] > key[l]))
          std::swap(key[i], key[l]);
      }
  std::array<float, 3> lo{9, 9, 9}, hi{};
  for (auto &p : pts)
    for (int d = 0; d < 3; d++)
      lo[d] = std::min(lo[d], p[d]), hi[d] = std::max(hi[d], p[d]);
  double var = std::transform_reduce(pr.begin(), pr.end(), 0., std::plus<>(),
                                     [](double v) { return v * v; });
  bool so = std::is_sorted(key.begin(), key.end());
  std::replace_if(tmp.begin(), tmp.end(), [](unsigned v) { return !v; }, 7u);
  for (int i = 0; i < N; i++) {
    if (pr[i] < 0)
      throw std::runtime_error("neg");
    lev[i] = std::lower_bound(h.begin(), h.end(), unsigned(i)) - h.begin();
  }
  vector<double> cp = pr;
  cp.resize(2 * N, 1.);
  exit_gpu();
  printf("%d\n", so);
  check_f64("i", img.data(), N);
  check_f32("w", w.b.v.data(), N);
  check_f64("p", cp.data(), 2 * N);
  check_bytes("k", key.data(), 4 * N);
  check_bytes("l", lev.data(), 4 * N);
  check_f32("lo", lo.data(), 3);
  check_f32("hi", hi.data(), 3);
  check_f64("v", &var, 1);
  check_bytes("t", tmp.data(), 4 * N);
}
