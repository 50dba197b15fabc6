// Classes, references, lambdas and globals with constructors.
#include "device.h"

#include <vector>

class Buffer {
public:
  explicit Buffer(int count) : count(count), data(new int[count]()) {
#pragma omp target enter data map(to : this[0 : 1], data[0 : count])
  }

  ~Buffer() {
#pragma omp target exit data map(delete : data[0 : count], this[0 : 1])
    delete[] data;
  }

  void add(int amount) {
#pragma omp target
    FILL(data, count, data[i] + amount);
  }

  void fetch() {
#pragma omp target update from(data[0 : count])
  }

  int count;
  int *data;
};

CASE(a_class_that_owns_its_mapping) {
  void *object, *data;
  {
    Buffer buffer(8);
    object = &buffer, data = buffer.data;
    buffer.add(2);
    buffer.add(3);
    CHECK_EACH(buffer.data, 8, 0);
    buffer.fetch();
    CHECK_EACH(buffer.data, 8, 5);
  }
  CHECK(!is_present(object) && !is_present(data));
}

CASE(a_vectors_elements_are_mapped_through_data) {
  std::vector<int> vector(100, 1);
  int *data = vector.data();
#pragma omp target data map(data[0 : vector.size()])
  {
#pragma omp target
    FILL(data, 100, data[i] + i);
    CHECK_EACH(vector, 100, 1);
  }
  CHECK_EACH(vector, 100, 1 + i);
  CHECK(!is_present(vector.data()));
}

struct Scaler {
  int &result; // clang attaches a reference member at offset 0, wherever it is.
  int factor, calls;

  void scale(int value) {
#pragma omp target map(to : factor) map(tofrom : calls, result)
    result = value * factor, calls++;
  }
};

CASE(members_of_this_and_a_reference_member) {
  int result = 0;
  Scaler scaler{result, 3, 0};
  scaler.scale(5);
  CHECK(result == 15 && scaler.calls == 1);
  CHECK_EQ(&scaler.result, &result);
  CHECK(!is_present(&scaler) && !is_present(&result));
}

CASE(references_map_what_they_refer_to) {
  int scalar = 1, array[4] = {}, other[4] = {}, *pointer = other;
  int &to_scalar = scalar, (&to_array)[4] = array, *&to_pointer = pointer;
#pragma omp target map(to_scalar, to_array, to_pointer[0 : 4])
  to_array[3] = to_pointer[2] = ++to_scalar;
  CHECK(scalar == 2 && array[3] == 2 && other[2] == 2);
  CHECK_EQ(pointer, other);
}

template <typename Body> void for_each_on_device(int count, Body body) {
#pragma omp target
  for (int i = 0; i < count; i++)
    body(i);
}

CASE(a_lambda_that_captures_by_value) {
  int values[4] = {}, *pointer = values, offset = 10;
#pragma omp target data map(values)
  {
    for_each_on_device(4, [=](int i) { pointer[i] = offset + i; });
    CHECK_EACH(values, 4, 0);
  }
  CHECK_EACH(values, 4, 10 + i);
}

CASE(a_lambda_that_captures_by_reference) {
  int values[4] = {1, 2, 3, 4}, sum = 0;
  auto add = [&](int i) { sum += values[i]; };
#pragma omp target data map(to : values) map(sum)
  {
    FILL(values, 4, 100);
    for_each_on_device(4, add);
    CHECK_EQ(sum, 0);
  }
  CHECK_EQ(sum, 10);
  add(0);
  CHECK_EQ(sum, 110);
}

struct Tally {
  int total = 0;

  void count_to(int limit) {
    for_each_on_device(limit, [this](int) { total++; });
  }
};

CASE(a_lambda_that_captures_this) {
  Tally tally;
#pragma omp target data map(tally)
  {
    tally.count_to(6);
    CHECK_EQ(tally.total, 0);
  }
  CHECK_EQ(tally.total, 6);
}

#pragma omp begin declare target
int constructions;

struct Ticket {
  Ticket() : number(++constructions) {}
  int number;
};
Ticket first_ticket, second_ticket;
#pragma omp end declare target

CASE(globals_are_constructed_once_and_in_order_on_each_device) {
  first_ticket.number = second_ticket.number = constructions = 0;
  for (int round = 0; round < 2; round++)
    for (int device = 0; device <= SECOND; device++) {
      int digits;
#pragma omp target device(device) map(from : digits)
      digits = first_ticket.number * 100 + second_ticket.number * 10 + constructions;
      CHECK_EQ(digits, 122);
    }
}
