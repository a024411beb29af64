double noise(int);

static inline double shade(const double *samples, int i) {
  return samples[3] + noise(i);
}
