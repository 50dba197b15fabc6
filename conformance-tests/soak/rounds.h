// A soak does one round for each line that it reads, and answers with the bytes of its heap that are in use.
#pragma once

#include <malloc.h>
#include <stdio.h>

static inline void run_rounds(void (*round)(int number)) {
  for (int number = 0; getchar() == '\n'; number++) {
    round(number);
    struct mallinfo2 heap = mallinfo2();
    printf("%zu\n", heap.uordblks + heap.hblkhd);
    fflush(stdout);
  }
}
