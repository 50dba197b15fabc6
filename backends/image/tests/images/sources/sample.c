// The variables of sample.cu, for a CPU or an AMD GPU.

int answer = 42;
short negative = -2;
double half = 0.5;
long zeros[4];
int *pointer = &answer;
int mostly_zeros[4] = {7};
const float scale[2] = {1, 2};

int helper(void) { return answer; }

#ifdef __AMDGPU__
__attribute__((amdgpu_kernel))
#endif
void none(void) {}
