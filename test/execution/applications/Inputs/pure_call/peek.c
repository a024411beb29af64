extern int *table;

int peek(int index) { return table[index * 1000]; }
