"""Copies from and to buffers of every shape."""

import array

import numpy as np
from support import Case

import offload

SLICES = [np.s_[1], np.s_[:, 1], np.s_[:, :, 1:3], np.s_[::2, ::2], np.s_[..., ::3], np.s_[1:2, 1:4, 2]]
# No strided copy describes these.
SLICES += [np.s_[::-1], np.s_[::3, ::2, ::4], np.s_[1, :, ::-2]]


def cube() -> np.ndarray:
    return np.arange(120, dtype=np.int32).reshape(4, 5, 6)


class Copies(Case):
    def test_any_buffer_will_do(self) -> None:
        memory, back = self.allocate(4), bytearray(4)
        for source in (b"abcd", array.array("h", [1, 2]), np.float32(1), np.zeros(1, [("Odd", "i4")])):
            offload.copy(memory, source)
            offload.copy(back, memory)
            self.assertEqual(back, memoryview(source).tobytes())
        offload.copy(memory[:0], b"")

    def test_a_slice_of_an_allocation_is_part_of_it(self) -> None:
        memory, back = self.allocate(6), bytearray(6)
        self.queue.mem_fill(memory, b".")
        offload.copy(memory[1:][1:-1], b"abc", queue=self.queue)
        offload.copy(back, memory, queue=self.queue)
        self.queue.sync()
        self.assertEqual(back, b"..abc.")

    def test_a_strided_source_is_packed_in_c_order(self) -> None:
        others = [cube()[0].T, cube().T, np.broadcast_to(cube()[0], (2, 5, 6))]
        for source in [cube()[part] for part in SLICES] + others:
            memory, back = self.allocate(source.nbytes), np.empty(source.shape, np.int32)
            offload.copy(memory, source)
            offload.copy(back, memory)
            np.testing.assert_array_equal(back, source)

    def test_a_strided_destination_keeps_its_gaps(self) -> None:
        for part in SLICES:
            expected, actual = cube(), cube()
            expected[part] *= -1
            memory = self.allocate(expected[part].nbytes)
            offload.copy(memory, expected[part].copy())
            offload.copy(actual[part], memory)
            np.testing.assert_array_equal(actual, expected)

    def test_irregular_arrays_are_copied_in_the_queues_order(self) -> None:
        memory, (first, second, third) = self.allocate(480), np.zeros((3, 4, 5, 6), np.int32)
        gate = self.hold_back_queue()
        offload.copy(first, cube(), queue=self.queue)
        offload.copy(memory, first.T, queue=self.queue)
        offload.copy(second[::-1].T, memory, queue=self.queue)
        offload.copy(third[:, ::-1], second[..., ::-1], queue=self.queue)
        gate.set()
        self.queue.sync()
        np.testing.assert_array_equal(third, cube()[::-1, ::-1, ::-1])

    def test_what_cannot_be_copied_is_refused(self) -> None:
        memory, frozen = self.allocate(480), cube()
        frozen.flags.writeable = False
        self.assertRaisesRegex(ValueError, "read-only", offload.copy, frozen, memory)
        self.assertRaisesRegex(ValueError, "sizes differ", offload.copy, bytearray(479), memory)
        self.assertRaisesRegex(TypeError, "Python objects", offload.copy, np.empty(60, object), memory)

    def test_the_plain_functions_check_buffers_too(self) -> None:
        there = self.allocate(480), self.device
        self.assertRaisesRegex(ValueError, "dst_ptr: .* read-only", offload.memcpy, bytes(480), None, *there)
        self.assertRaisesRegex(ValueError, "only 4 bytes", offload.memcpy, bytearray(4), None, *there, 5)
        self.assertRaisesRegex(ValueError, "contiguous", offload.memcpy, *there, cube().T, None)

    def test_host_memory_can_be_an_array(self) -> None:
        pinned = self.context.mem_alloc_host(self.device, 8)
        values, memory = np.frombuffer(offload.host_view(pinned), np.int32), self.allocate(8)
        offload.copy(memory, np.array([4, 2], np.int32))
        offload.copy(pinned, memory)
        self.assertEqual(list(values), [4, 2])
        self.assertRaisesRegex(ValueError, "device memory", offload.host_view, memory)
