// The device's copy of a C++ program runs no constructor, and can use the libraries' variables.

#include "check.h"

struct Greeter {
  Greeter() { puts("constructed"); }
  ~Greeter() { puts("destroyed"); }
} greeter;

#pragma omp declare target
struct Counter {
  long count = 40;
  long next() { return ++count; }
} counter;
void say(long number) { fprintf(stdout, "the device counts %ld\n", number); }
#pragma omp end declare target

int main() {
#pragma omp target
  counter.next(), say(counter.next());
  CHECK(counter.count == 40);
}
