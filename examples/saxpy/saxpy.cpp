// Computes y = 2x + y on the first device that takes the image: saxpy IMAGE
#include <fstream>
#include <iostream>
#include <numeric>
#include <offload/offload.hpp>

int main(int argc, char **argv) try {
  if (argc != 2) {
    std::cerr << "usage: saxpy IMAGE\n";
    return 2;
  }
  std::ifstream file(argv[1], std::ios::binary);
  if (!file)
    throw std::runtime_error(std::string("cannot read ") + argv[1]);
  const std::string image(std::istreambuf_iterator<char>(file), {});

  offload::Library library;
  const auto devices = offload::compatible_devices(image);
  if (devices.empty())
    throw std::runtime_error("no device takes the image");
  offload::Device device = devices.front();
  offload::Context context = offload::create_context({device});
  offload::Queue queue = context.create_queue(device);
  offload::Program program = context.create_program(device, image);
  offload::Symbol kernel = program.get_symbol("saxpy", offload::SymbolKind::kernel);

  const uint32_t n = 100000, group_size = 256;
  std::vector<float> x(n), y(n, 1);
  std::iota(x.begin(), x.end(), 0.0f);
  auto device_x = context.mem_alloc(device, offload::AllocType::device, n * sizeof(float));
  auto device_y = context.mem_alloc(device, offload::AllocType::device, n * sizeof(float));

  offload::copy(queue, device_x, x);
  offload::copy(queue, device_y, y);
  offload::launch(queue, kernel, {(n + group_size - 1) / group_size, group_size}, n, 2.0f, device_x, device_y);
  offload::copy(queue, y, device_y);

  std::cout << "The sum of y is " << static_cast<long long>(std::accumulate(y.begin(), y.end(), 0.0)) << '\n';
} catch (const std::exception &error) {
  std::cerr << "saxpy: " << error.what() << '\n';
  return 1;
}
