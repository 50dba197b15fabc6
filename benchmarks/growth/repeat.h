// `REPEAT(each)` is `each(N)` for KERNELS numbers N, which count up from KERNELS. That is 1, 1000 or 10000.
#pragma once

#define TIMES_10(each, n) \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define TIMES_100(each, n)                                                                                \
  TIMES_10(each, n##0) TIMES_10(each, n##1) TIMES_10(each, n##2) TIMES_10(each, n##3) TIMES_10(each, n##4) \
  TIMES_10(each, n##5) TIMES_10(each, n##6) TIMES_10(each, n##7) TIMES_10(each, n##8) TIMES_10(each, n##9)
#define TIMES_1000(each, n)                                                                                    \
  TIMES_100(each, n##0) TIMES_100(each, n##1) TIMES_100(each, n##2) TIMES_100(each, n##3) TIMES_100(each, n##4) \
  TIMES_100(each, n##5) TIMES_100(each, n##6) TIMES_100(each, n##7) TIMES_100(each, n##8) TIMES_100(each, n##9)

#if KERNELS == 10000
#define REPEAT(each)                                                                                    \
  TIMES_1000(each, 10) TIMES_1000(each, 11) TIMES_1000(each, 12) TIMES_1000(each, 13) TIMES_1000(each, 14) \
  TIMES_1000(each, 15) TIMES_1000(each, 16) TIMES_1000(each, 17) TIMES_1000(each, 18) TIMES_1000(each, 19)
#elif KERNELS == 1000
#define REPEAT(each) TIMES_1000(each, 1)
#else
#define REPEAT(each) each(1)
#endif
