//! error: a kernel reads before the start of `word[2:3]`
//! the access is at its byte -1
#include "bug.h"

int main(void) {
  char word[] = "a bcd";
  int starts = 0, first = 2;
#pragma omp target map(to : word[BUG(2, 1) : BUG(3, 4)]) map(tofrom : starts)
  starts = word[first - 1] == ' '; // reported here, only with keys
  return !starts;
}
