"""What the cases share. `KERNELS` names the image of kernels.c."""

import os
import threading
import unittest
from pathlib import Path

import offload

IMAGE = Path(os.environ["KERNELS"]).read_bytes()


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.device = offload.compatible_devices(IMAGE)[0]
        self.context = offload.create_context([self.device])
        self.addCleanup(self.context.close)
        self.queue = self.context.create_queue(self.device)
        self.program = self.context.create_program(self.device, IMAGE)

    def kernel(self, name: str) -> offload.Symbol:
        return self.program.get_symbol(name, offload.SymbolKind.KERNEL)

    def allocate(self, nbytes: int) -> offload.Allocation:
        return self.context.mem_alloc(self.device, offload.AllocType.DEVICE, nbytes)

    def hold_back_queue(self) -> threading.Event:
        """Later work waits until the result is set."""
        gate = threading.Event()
        self.addCleanup(gate.set)
        self.queue.launch_host_function(gate.wait)
        return gate

    def is_allocated(self, address: int) -> bool:
        try:
            return self.context.mem_base(address) == address
        except offload.NotFoundError:
            return False
