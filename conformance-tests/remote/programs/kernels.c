// The image that the programs load. Its kernels take their arguments as words.
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

// A relay counts how often this passes.
const char fingerprint[] = "the fingerprint of the image";

static const char *farewell;

__attribute__((destructor)) static void say_farewell(void) {
  if (farewell)
    puts(farewell);
}

void ask_for_farewell(void) { farewell = "the image is unloaded"; }

void store(uint64_t *out, uint64_t value) { *out = value; }

void add(uint64_t *sum, const uint64_t *a, const uint64_t *b) { *sum = *a + *b; }

void find_process(uint64_t *out) { *out = getpid(); }

void shout(char *text) {
  for (; *text; text++)
    *text = *text == ' ' ? '!' : *text - 'a' + 'A';
}

void print(uint64_t number) {
  printf("out %lu\n", number);
  fprintf(stderr, "error %lu\n", number);
}

void print_lines(uint64_t count) {
  for (uint64_t line = 0; line < count; line++)
    printf("%lu\n", line);
}

void print_bytes(void) { fwrite("a\0\xff\r\n~.b", 1, 8, stdout); }

void read_input(uint64_t *out) { *out = getchar(); }

void last_words(uint64_t *wild) {
  fputs("last words\n", stderr);
  *wild = 1;
}

void give_up(void) { __builtin_abort(); }

uint64_t recurse(uint64_t depth) {
  volatile char room[1024] = {1};
  return depth == UINT64_MAX ? 0 : recurse(depth + 1) + room[0];
}

void leave(void) { _exit(7); }

void doze(uint64_t milliseconds) { usleep(1000 * milliseconds); }

// Sets the first word, and spins until the second is set.
void spin(volatile uint64_t *flags) {
  for (flags[0] = 1; !flags[1];)
    ;
}

// The same, but it leaves the processor to other tests.
void linger(volatile uint64_t *flags) {
  for (flags[0] = 1; !flags[1];)
    usleep(1000);
}

void chatter(volatile uint64_t *flags) {
  for (flags[0] = 1; !flags[1]; usleep(100))
    printf("%1000s\n", "");
}

void count_wrong_words(uint64_t *out, const uint64_t *words, uint64_t count) {
  *out = 0;
  for (uint64_t index = 0; index < count; index++)
    *out += words[index] != index;
}
