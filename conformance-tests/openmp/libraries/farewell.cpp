// A library whose device objects leave a trace of their construction and destruction.

#pragma omp begin declare target
volatile int constructed;
// Host memory that the device can reach. Each destructor appends its digit.
int *destroyed;

static void begin(int digit) { constructed = constructed * 10 + digit; }

static void end(int digit) {
  if (destroyed)
    *destroyed = *destroyed * 10 + digit;
}

struct Object {
  Object() { begin(3); }
  ~Object() { end(3); }
} object;

// As text, 1000 would come before 200.
__attribute__((constructor(1000))) void begin_second() { begin(2); }
__attribute__((constructor(200))) void begin_first() { begin(1); }
__attribute__((destructor(200))) void end_first() { end(1); }
__attribute__((destructor(1000))) void end_second() { end(2); }
#pragma omp end declare target

extern "C" int add(int amount) {
  int sum;
#pragma omp target map(from : sum)
  sum = constructed + amount;
  return sum;
}

extern "C" void trace_destructors_in(int *trace) {
#pragma omp target is_device_ptr(trace)
  destroyed = trace;
}
