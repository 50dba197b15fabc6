// The twin leaves padding, the rest of a union and the rest of a string unwritten, which is correct.
//! error: uninitialised device data is copied back to the host from `records[0:3]`
//! 12 of its 384 bytes are uninitialised, the first at byte 32
#include "bug.h"

struct record {
  char kind;
  long double weight;
  int count;
  union {
    int small;
    double large[4];
  } value;
  char name[20];
  _Alignas(32) short flag;
};

int main(void) {
  struct record records[3];
#pragma omp target map(from : records[0 : 3]) // reported here
  for (int i = 0; i < 3; i++) {
    records[i].kind = records[i].weight = records[i].value.small = records[i].flag = 1;
    records[i].name[0] = 0;
    BUG(, records[i].count = 0);
  }
  return records[2].flag != 1;
}
