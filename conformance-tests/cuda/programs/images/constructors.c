// Out of order, and with priorities that sort differently as text.
volatile int state;

__attribute__((constructor)) void construct_last(void) { state = 1; }
__attribute__((constructor(200))) void construct_first(void) { state = 2; }
__attribute__((constructor(1000))) void construct_second(void) { state = 3; }
__attribute__((destructor(200))) void destroy_last(void) { state = 4; }
__attribute__((destructor(1000))) void destroy_first(void) { state = 5; }

__attribute__((nvptx_kernel)) void work(void) { state = 6; }
