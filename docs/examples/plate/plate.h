// A square plate of fuel that a hot edge sets alight.

struct Plate {
  int side;
  double *now, *next; // Temperatures, row by row.
};

void advance(struct Plate *plate, int step);
double mean_temperature(const struct Plate *plate);

// What burning adds in one step, less what is radiated.
double heating(double temperature);
