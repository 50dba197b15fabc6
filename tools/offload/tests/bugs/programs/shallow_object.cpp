//! error: a kernel reads host memory that is not mapped, through a pointer in
//! (`Polynomial::at_one() const_l11`), launched at
#include "bug.h"

class Polynomial {
  double *terms = new double[3]{1, 2, 3};

public:
  double at_one() const {
    double value;
#pragma omp target map(to : this[0 : 1]) map(from : value) BUG(, map(to : terms[0 : 3]))
    value = terms[0] + terms[1] + terms[2]; // reported here
    return value;
  }
};

int main() { return Polynomial().at_one() != 6; }
