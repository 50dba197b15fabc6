// C++: a class that maps itself, references, and regions in static constructors and destructors.
#include "check.h"

template <class T> class Array {
  T *values;
  int length;

public:
  explicit Array(int length) : values(new T[length]()), length(length) {
    acc_copyin(this, sizeof *this);
    acc_copyin(values, length * sizeof(T));
    acc_attach((void **)&values);
  }
  ~Array() {
    printf("the total at the end is %d\n", (int)total());
    acc_delete(values, length * sizeof(T));
    acc_delete(this, sizeof *this);
    delete[] values;
  }
  void add(const T &amount) {
    Array *self = this;
#pragma acc parallel loop present(self[0:1]) copyin(amount)
    for (int i = 0; i < self->length; i++) self->values[i] += amount;
  }
  T total() {
    Array *self = this;
    T sum = 0;
#pragma acc parallel loop present(self[0:1]) reduction(+ : sum)
    for (int i = 0; i < self->length; i++) sum += self->values[i];
    return sum;
  }
  T on_host() const { return values[0]; }
};

static Array<double> array(10);

static void a_class_maps_itself() {
  array.add(1.5);
  CHECK(array.total() == 15 && array.on_host() == 0);
}

int main(int argc, char **argv) {
  START(argc, argv);
  RUN(a_class_maps_itself);
  return FINISH();
}
