// Opens a library, and calls its `finish`.
#include "cases.h"

int main(int count, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  CHECK(library);
  ((void (*)(void))dlsym(library, "finish"))();
}
