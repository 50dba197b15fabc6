// Constructors and destructors that each append a digit. They are defined out of order.
#include <offload/device.h>

// Volatile, or the compiler would run the constructors itself.
volatile uint32_t constructed;
uint32_t *destructed;

static void append(volatile uint32_t *digits, uint32_t digit) {
  if (digits)
    *digits = *digits * 10 + digit;
}

__attribute__((constructor(1000))) static void alpha(void) { append(&constructed, 3); }
__attribute__((constructor)) static void beta(void) { append(&constructed, 4); }
__attribute__((constructor(101))) static void theta(void) { append(&constructed, 1); }
__attribute__((constructor(999))) static void delta(void) { append(&constructed, 2); }

__attribute__((destructor(1000))) static void epsilon(void) { append(destructed, 2); }
__attribute__((destructor(200))) static void zeta(void) { append(destructed, 3); }
__attribute__((destructor)) static void eta(void) { append(destructed, 1); }

OL_KERNEL(record_destructors_in, uint32_t *place) { destructed = place; }
