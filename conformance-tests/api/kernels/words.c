// Kernels that take words as ordinary parameters. The counts straddle the last argument register
// of x86-64 (six) and AArch64 (eight), and leave both odd and even numbers on the stack.
#include "words.h"

uint64_t seen[300];

// Traps if the caller broke the stack alignment that compiled code relies on.
static void record(size_t count, const uint64_t *words) {
  _Alignas(16) char local = 0;
  volatile uintptr_t address = (uintptr_t)&local;
  if (address % 16 != 0)
    __builtin_trap();
  for (size_t i = 0; i < count; i++)
    seen[i] = words[i];
}

#define WORDS_6(f) f(a), f(b), f(c), f(d), f(e), f(g)
#define WORDS_7(f) WORDS_6(f), f(h)
#define WORDS_8(f) WORDS_7(f), f(i)
#define WORDS_9(f) WORDS_8(f), f(j)
#define WORDS_300(f) HUNDRED(f, a), HUNDRED(f, b), HUNDRED(f, c)
#define HUNDRED(f, p) TWENTY(f, p##0), TWENTY(f, p##1), TWENTY(f, p##2), TWENTY(f, p##3), TWENTY(f, p##4)
#define TWENTY(f, p) FIVE(f, p##0), FIVE(f, p##1), FIVE(f, p##2), FIVE(f, p##3)
#define FIVE(f, p) f(p##0), f(p##1), f(p##2), f(p##3), f(p##4)

#define PARAMETER(name) uint64_t name
#define VALUE(name) name
#define RECORDER(count) \
  WORD_KERNEL(words_##count, WORDS_##count(PARAMETER)) { record(count, (uint64_t[]){WORDS_##count(VALUE)}); }

WORD_KERNEL(words_0, void) { record(1, (uint64_t[]){1}); }
RECORDER(6)
RECORDER(7)
RECORDER(8)
RECORDER(9)
RECORDER(300)

WORD_KERNEL(narrow_words, uint64_t *out, uint8_t a, uint16_t b, uint32_t c) {
  out[0] = a;
  out[1] = b;
  out[2] = c;
}
