// Runs the case that it is given the name of: binding IMAGE CASE
#include <offload/offload.hpp>

#include <cassert>
#include <chrono>
#include <fstream>
#include <future>
#include <map>
#include <sstream>

using namespace offload;

static_assert(!std::is_copy_constructible_v<Queue> && std::is_nothrow_move_constructible_v<Queue>);
static_assert(!std::is_copy_constructible_v<Allocation> && std::is_copy_constructible_v<QueueRef>);
static_assert(std::is_same_v<decltype(Device().max_work_size_per_dimension()), Dimensions>);
static_assert(std::is_same_v<decltype(Device().global_mem_size()), uint64_t>);

static std::string image;

struct Setup {
  Device device = compatible_devices(image).at(0);
  Context context = create_context({device});
  Queue queue = context.create_queue(device);
  Program program = context.create_program(device, image);

  Symbol kernel(const char *name) { return program.get_symbol(name, SymbolKind::kernel); }
  Allocation allocate(size_t bytes) { return context.mem_alloc(device, AllocType::device, bytes); }
};

template <class Body> static std::string fails_with(Errc code, Body body) {
  try {
    body();
  } catch (const Error &error) {
    assert(error.code() == code);
    return error.what();
  }
  std::abort();
}

template <class T> static std::string shown(T value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

static void launches(Setup &s) {
  struct Pair {
    int8_t small;
    double large;
  };
  std::array<double, 12> sums{};
  Allocation memory = s.allocate(sizeof sums);
  launch(s.queue, s.kernel("mix"), {{2, 3}, {1, 1, 2}}, memory, int16_t{1}, 2.0f, Pair{3, 4});
  copy(s.queue, sums, memory);
  assert(sums[0] == 43217 && sums[11] == 1143217);

  std::vector<int32_t> values{1, 2, 3};
  copy(s.queue, memory, values);
  launch(s.device, s.kernel("reverse"), {1, 3, 3 * sizeof(int32_t), true}, memory);
  Allocation other = s.allocate(sizeof sums);
  copy(s.queue, other, memory);
  copy(s.queue, values, other);
  assert((values == std::vector<int32_t>{3, 2, 1}));
}

static void errors(Setup &s) {
  assert(fails_with(Errc::not_found, [&] { s.kernel("absent"); }).find("absent") != std::string::npos);
  Allocation four = s.allocate(4);
  fails_with(Errc::invalid_size, [&] { copy(s.queue, four, std::string("five.")); });
  fails_with(Errc::invalid_size, [&] { copy(s.queue, std::vector<char>(5), four); });
  fails_with(Errc::invalid_size, [&] { copy(s.queue, four, s.allocate(5)); });
  fails_with(Errc::invalid_size, [&] { s.queue.mem_prefetch({four.data()}, {}, {}); });
  fails_with(Errc::invalid_size, [&] { launch(s.queue, s.kernel("diverge"), {size_t{1} << 32}); });
  launch(s.queue, s.kernel("diverge"), {1, 2});
  assert(fails_with(Errc::backend_failure, [&] { s.queue.sync(); }).find("barrier") != std::string::npos);
}

static void queries(Setup &s) {
  assert(s.context.devices() == std::vector<Device>{s.device} && s.queue.context() == s.context);
  assert(s.device.platform() == s.context.platform() && s.kernel("mix").name() == "mix");
  assert(s.program.symbols(SymbolKind::kernel).size() == 4 && image_format(image) == ImageFormat::elf);
  Allocation memory = s.allocate(100);
  assert(s.context.mem_size(memory) == 100 && s.context.mem_base(memory.data<char>() + 5) == memory.data());
}

static void printing(Setup &s) {
  assert(shown(s.kernel("mix").kind()) == "OL_SYMBOL_KIND_KERNEL" && shown(OL_ERRC_HOST_IO) == "OL_ERRC_HOST_IO");
  using Flags = MemoryRegisterFlags;
  assert(shown(Flags::lock_memory | Flags{8}) == "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY | 8");
  assert(shown(Flags{}) == "0" && shown(Errc{999}) == "999");
}

static void ownership(Setup &s) {
  QueueRef name = s.queue;
  Queue moved = std::move(s.queue);
  char from = 1, to = 0;
  fails_with(Errc::invalid_null_handle, [&] { s.queue.memcpy(&to, {}, &from, {}, 1); });
  std::vector<Event> events;
  events.push_back(moved.create_event(EventFlags::none));
  moved.wait_events(events);
  moved = s.context.create_queue(s.device);
  fails_with(Errc::invalid_queue, [&] { name.sync(); });
  events[0].sync();

  Allocation first = s.allocate(8), second = std::move(first);
  fails_with(Errc::invalid_null_pointer, [&] { launch(moved, s.kernel("reverse"), {}, first); });
  void *address = second.data();
  second.reset();
  fails_with(Errc::not_found, [&] { s.context.mem_size(address); });

  // The rest outlive their context.
  second = s.allocate(8);
  moved.mem_fill(second, std::string("x"), 8);
  s.context.reset();
  fails_with(Errc::invalid_queue, [&] { moved.sync(); });
}

static void placed_memory(Setup &s) {
  if (*std::getenv("OFFLOAD_REMOTE"))
    return void(fails_with(Errc::unsupported, [&] { s.context.mem_reserve(s.device, nullptr, 1); }));
  void *start = s.context.mem_reserve(s.device, nullptr, 1);
  Allocation placed = s.context.mem_alloc_at(s.device, start, 8);
  assert(placed.data() == start && placed.size() == 8 && s.context.mem_size(start) == 8);
  placed.reset();
  fails_with(Errc::not_found, [&] { s.context.mem_size(start); });
}

static void memory_waits_for_its_work(Setup &s) {
  std::promise<void> gate;
  std::atomic<bool> is_open{false};
  char seen[4] = {};
  Allocation memory = s.allocate(4);
  s.queue.launch_host_function([&] { gate.get_future().wait(); });
  s.queue.mem_fill(memory, std::string("x"), 4);
  s.queue.memcpy(seen, {}, memory, s.device, 4);
  auto freeing = std::async(std::launch::async, [&] { return memory.reset(), is_open.load(); });
  // Only gives a wrong answer the time to show.
  freeing.wait_for(std::chrono::milliseconds(20));
  is_open = true;
  gate.set_value();
  assert(freeing.get() && std::string(seen, 4) == "xxxx");
}

static void callbacks(Setup &s) {
  auto throws = [](auto body) {
    try {
      body();
    } catch (int thrown) {
      return thrown;
    }
    return 0;
  };
  auto runs = std::make_shared<int>();
  s.queue.launch_host_function([] { throw 1; });
  s.queue.launch_host_function([runs] { ++*runs; });
  assert(throws([&] { s.queue.sync(); }) == 1 && *runs == 1 && runs.use_count() == 1);
  s.queue.sync();
  assert(throws([] { iterate_image_symbols(image, [](const ImageSymbol &) -> bool { throw 2; }); }) == 2);

  Subscriber subscriber = subscribe([runs](const Activity &activity) {
    if (activity.Kind == OL_ACTIVITY_KIND_ALLOC && ++*runs == 2)
      throw std::runtime_error("from a subscriber");
  });
  s.allocate(1).reset();
  subscriber.reset();
  s.allocate(1).reset();
  assert(*runs == 3 && runs.use_count() == 1);
  s.queue.launch_host_function([] { throw std::runtime_error("never waited for"); });
}

int main(int, char **argv) {
  const std::map<std::string, void (*)(Setup &)> cases = {
      {"launches", launches},   {"errors", errors},       {"queries", queries},
      {"printing", printing},   {"ownership", ownership}, {"memory_waits_for_its_work", memory_waits_for_its_work},
      {"callbacks", callbacks}, {"placed_memory", placed_memory},
  };
  std::ifstream file(argv[1], std::ios::binary);
  image.assign(std::istreambuf_iterator<char>(file), {});

  // It outlives the library.
  static Context late;
  Library library;
  Setup setup;
  late = create_context({setup.device});
  cases.at(argv[2])(setup);
}
