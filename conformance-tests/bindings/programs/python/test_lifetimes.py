"""Objects that end in any order, and work that outlasts them."""

import copy
import gc
import os
import subprocess
import sys
import threading
import weakref

import numpy as np
from support import IMAGE, Case

import offload


class Lifetimes(Case):
    def test_closing_a_context_closes_what_it_owns(self) -> None:
        memory, kernel = self.allocate(8), self.kernel("idle")
        event = self.queue.create_event(offload.EventFlags.NONE)
        self.context.close()
        for use in (self.queue.sync, event.sync, lambda: kernel.name, lambda: memory[1:].address):
            self.assertRaisesRegex(ValueError, "closed", use)

    def test_an_event_outlives_its_queue(self) -> None:
        with self.queue:
            event = self.queue.create_event(offload.EventFlags.NONE)
        self.assertTrue(event.is_complete)

    def test_an_object_keeps_what_it_needs(self) -> None:
        program = offload.create_context([self.device]).create_program(self.device, IMAGE)
        kernel = program.get_symbol("idle", offload.SymbolKind.KERNEL)
        del program
        gc.collect()
        offload.launch(kernel)
        self.assertRaises(TypeError, copy.copy, kernel)

    def test_memory_goes_when_it_is_closed_or_dropped(self) -> None:
        with self.allocate(8) as closed:
            addresses = [closed.address, self.allocate(1 << 20).address]
        self.assertEqual([self.is_allocated(address) for address in addresses], [False, False])

    def test_so_does_memory_at_a_chosen_address(self) -> None:
        if os.environ["OFFLOAD_REMOTE"]:
            self.assertRaises(offload.UnsupportedError, self.context.mem_reserve, self.device, None, 1)
            return
        start = self.context.mem_reserve(self.device, None, 1)
        with self.context.mem_alloc_at(self.device, start, 8) as placed:
            self.assertEqual((placed.address, placed.nbytes, self.is_allocated(start)), (start, 8, True))
        self.assertFalse(self.is_allocated(start))

    def test_queued_work_keeps_its_memory_and_no_longer(self) -> None:
        gate, memory = self.hold_back_queue(), self.allocate(12)
        source, result = np.arange(3, dtype=np.int32), np.zeros(3, np.int32)
        address, weak_source = memory.address, weakref.ref(source)
        offload.launch(self.kernel("reverse"), memory, group_size=3, shared_memory=12, queue=self.queue)
        offload.copy(memory, source, queue=self.queue)
        offload.launch(self.kernel("reverse"), memory, group_size=3, shared_memory=12, queue=self.queue)
        offload.copy(result, memory, queue=self.queue)
        del source
        memory.close()
        self.program.close()
        self.assertTrue(self.is_allocated(address) and weak_source() is not None)
        gate.set()
        self.queue.sync()
        self.assertEqual(list(result), [2, 1, 0])
        self.assertFalse(self.is_allocated(address) or weak_source() is not None)

    def test_a_buffer_in_use_cannot_be_resized(self) -> None:
        gate, buffer = self.hold_back_queue(), bytearray(4)
        offload.copy(buffer, self.allocate(4), queue=self.queue)
        self.assertRaises(BufferError, buffer.clear)
        gate.set()
        self.queue.sync()
        buffer.clear()

    def test_a_view_outlives_the_context(self) -> None:
        view = offload.host_view(self.context.mem_alloc_host(self.device, 64 << 20))
        self.context.close()
        view[-1] = 42
        self.assertEqual(view[-1], 42)

    def test_what_a_host_function_drops_is_released_later(self) -> None:
        memories = [self.allocate(8)]
        address = memories[0].address
        self.queue.launch_host_function(memories.clear)
        self.queue.sync()
        self.assertFalse(self.is_allocated(address))

    def test_threads_share_a_queue(self) -> None:
        results = np.zeros((4, 25), np.int32)

        def work(row: np.ndarray) -> None:
            for index in range(len(row)):
                with self.allocate(4) as memory:
                    offload.copy(memory, np.int32(index), queue=self.queue)
                    offload.copy(row[index : index + 1], memory, queue=self.queue)

        threads = [threading.Thread(target=work, args=(row,)) for row in results]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
        self.queue.sync()
        np.testing.assert_array_equal(results, np.tile(np.arange(25), (4, 1)))

    def test_the_interpreter_waits_for_work_as_it_ends(self) -> None:
        program = """
import atexit, threading, offload
device = offload.devices()[0]
subscriber = offload.subscribe(lambda activity: None)
queue = offload.create_context([device]).create_queue(device)
ending = threading.Event()
atexit.register(ending.set)
queue.launch_host_function(ending.wait)
offload.copy(bytearray(1 << 24), bytes(1 << 24), queue=queue)
queue.launch_host_function(lambda: print("done"))
queue.launch_host_function(lambda: 1 / 0)
del queue
"""
        ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
        self.assertEqual(ended.stdout, "done\n")
        self.assertIn("ZeroDivisionError", ended.stderr)
