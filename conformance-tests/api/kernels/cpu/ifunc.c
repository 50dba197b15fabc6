// A kernel whose code is picked at load time, as `target_clones` does.
#include "words.h"

static void store_seven(uint32_t *out) { *out = 7; }

static void (*pick(void))(uint32_t *) { return store_seven; }

__attribute__((ifunc("pick"))) WORD_KERNEL(picked, uint32_t *out);
