#include <time.h>

static struct {
  clock_t began, spent;
  int laps;
} watches[4];

void stopwatch_on(int phase) { watches[phase].began = clock(); }
void stopwatch_off(int phase) {
  watches[phase].spent += clock() - watches[phase].began, watches[phase].laps++;
}
int stopwatch_laps(int phase) { return watches[phase].laps; }
