// A word kernel with more integers and more reals than either kind of register holds, so that they alternate on the stack.
#include "words.h"

#define THREE(n) float narrow##n, int64_t whole##n, double wide##n
#define STORE(n) *out++ = narrow##n, *out++ = whole##n, *out++ = wide##n
#define TEN(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9)

WORD_KERNEL(one_of_each, double *out, THREE(0)) { STORE(0); }

WORD_KERNEL(ten_of_each, double *out, TEN(THREE)) { TEN(STORE); }
