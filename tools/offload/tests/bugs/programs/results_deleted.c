// `scratch` is dropped too, but a kernel has read it.
//! warning: what a kernel wrote to `answer` is dropped unread
#include "bug.h"

int main(void) {
  int scratch[4], answer[4] = {0};
#pragma omp target enter data map(alloc : scratch, answer)
#pragma omp target
  for (int i = 0; i < 4; i++)
    scratch[i] = i;
#pragma omp target
  for (int i = 0; i < 4; i++)
    answer[i] = 2 * scratch[i];
#pragma omp target exit data map(delete : scratch) map(BUG(delete, from) : answer) // reported here
  return answer[3] != BUG(0, 6);
}
