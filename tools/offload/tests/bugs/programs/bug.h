// Each program here has one bug, and with -DFIXED is its own corrected twin. Its `//!` lines are what `offload check`
// must say of it, at the line marked `reported here`. That ends in `with keys` if it takes memory protection keys to
// know the line, and in `only with keys` if it takes them to see the bug.
#pragma once

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define BUG(wrong, right) right
#else
#define BUG(wrong, right) wrong
#endif
