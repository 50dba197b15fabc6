cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(Offload 0.1 REQUIRED)

add_executable(count_devices count_devices.c)
target_compile_options(count_devices PRIVATE -Wall -Werror)
target_link_libraries(count_devices PRIVATE Offload::offload)
