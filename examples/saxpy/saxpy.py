"""Computes y = 2x + y on the first device that takes the image: python saxpy.py IMAGE"""

import math
import sys
from pathlib import Path

import numpy as np

import offload

N, GROUP_SIZE = 100_000, 256

if len(sys.argv) != 2:
    sys.exit("usage: saxpy.py IMAGE")
image = Path(sys.argv[1]).read_bytes()
devices = offload.compatible_devices(image)
if not devices:
    sys.exit("saxpy: no device takes the image")
device = devices[0]

x = np.arange(N, dtype=np.float32)
y = np.ones(N, dtype=np.float32)

with offload.create_context([device]) as context:
    queue = context.create_queue(device)
    kernel = context.create_program(device, image).get_symbol("saxpy", offload.SymbolKind.KERNEL)
    device_x = context.mem_alloc(device, offload.AllocType.DEVICE, x.nbytes)
    device_y = context.mem_alloc(device, offload.AllocType.DEVICE, y.nbytes)

    offload.copy(device_x, x, queue=queue)
    offload.copy(device_y, y, queue=queue)
    arguments = np.uint32(N), np.float32(2), device_x, device_y
    offload.launch(kernel, *arguments, groups=math.ceil(N / GROUP_SIZE), group_size=GROUP_SIZE, queue=queue)
    offload.copy(y, device_y, queue=queue)
    queue.sync()

print(f"The sum of y is {y.sum(dtype=np.float64):.0f}")
