void blend(float *into, const float *from, float share, int n) {
  for (int i = 0; i < n; ++i)
    into[i] += share * (from[i] - into[i]);
}

float energy(const float *values, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i)
    total += values[i] * values[i];
  return total;
}
