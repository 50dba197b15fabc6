// Each program here has one bug, and with -DFIXED is its own corrected twin. Its `//!` lines are what `offload check`
// must say of it, at the line marked `reported here`.
#pragma once

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define BUG(wrong, right) right
#else
#define BUG(wrong, right) wrong
#endif
