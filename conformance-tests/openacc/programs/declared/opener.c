// Threads run regions while others open and close a library that has declared variables.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static void *use(void *path) {
  int result;
#pragma acc serial copyout(result)
  result = 7;
  void *library = dlopen(path, RTLD_LAZY);
  int (*on_device)(int) = dlsym(library, "scaled_on_device");
  printf("%d ", on_device(result));
  dlclose(library);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t threads[6];
  for (int i = 0; i < 6; i++) pthread_create(&threads[i], NULL, use, argv[1]);
  for (int i = 0; i < 6; i++) pthread_join(threads[i], NULL);
}
