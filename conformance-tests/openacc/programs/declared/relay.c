// A library with routines alone, which therefore has none of GCC's tables.

#pragma acc routine seq
int scaled(int value);

#pragma acc routine seq
int relayed(int value) { return scaled(value); }
