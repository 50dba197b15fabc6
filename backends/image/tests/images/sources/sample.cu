// One of each thing that a GPU image can hold. It needs no CUDA headers.

#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))
#define CONSTANT __attribute__((constant))

struct Mixed {
  char tag;
  double values[2];
};

struct Large {
  char bytes[5000];
};

extern "C" {

DEVICE int answer = 42;
DEVICE short negative = -2;
DEVICE double half = 0.5;
DEVICE long zeros[4];
DEVICE int *pointer = &answer;
DEVICE int mostly_zeros[4] = {7};
CONSTANT float scale[2] = {1, 2};
__attribute__((shared)) int tile[8];

DEVICE __attribute__((noinline)) int helper(int index) {
  tile[index] = index;
  return tile[index + 1] + answer;
}

KERNEL void mixed(char first, float *out, Mixed whole, short index) {
  *out = helper(first) + whole.values[index] * scale[index];
}

KERNEL void none() {}

// Past 4 KiB of arguments, a cubin describes them in another way.
KERNEL void large(int *out, Large whole) { *out = whole.bytes[*out]; }
}
