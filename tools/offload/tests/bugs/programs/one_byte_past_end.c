//! error: a kernel writes past the end of `text[0:length]`
//! the access is at its byte 5
#include "bug.h"

int main(void) {
  char text[8] = "hello";
  size_t length = strlen(text);
#ifdef FIXED
#pragma omp target map(tofrom : text[0 : length + 1])
#else
#pragma omp target map(tofrom : text[0 : length])
#endif
  text[length] = '!'; // reported here
  return strcmp(text, "hello!");
}
