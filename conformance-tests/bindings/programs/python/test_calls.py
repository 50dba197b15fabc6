"""Launches, queries, errors and callbacks."""

import contextlib
import ctypes
import io
import pickle

import numpy as np
from support import IMAGE, Case

import offload


class Pair(ctypes.Structure):
    _fields_ = (("small", ctypes.c_int8), ("large", ctypes.c_double))


class Launches(Case):
    def test_every_kind_of_argument_arrives(self) -> None:
        sums = np.zeros(12)
        memory = self.allocate(sums.nbytes)
        arguments = memory, np.int16(1), ctypes.c_float(2), Pair(3, 4)
        offload.launch(self.kernel("mix"), *arguments, groups=(2, 3), group_size=(1, 1, 2), queue=self.queue)
        offload.copy(sums, memory, queue=self.queue)
        self.queue.sync()
        np.testing.assert_array_equal(sums, 43217 + 100000 * np.arange(12))

    def test_with_no_queue_it_has_run_on_return(self) -> None:
        values, memory = np.arange(3, dtype=np.int32), self.allocate(12)
        offload.copy(memory, values)
        offload.launch(self.kernel("reverse"), memory, group_size=3, shared_memory=12, cooperative=True)
        offload.copy(values, memory)
        self.assertEqual(list(values), [2, 1, 0])

    def test_an_argument_with_no_c_type_is_refused(self) -> None:
        for argument in (1, 1.0, np.zeros(2), "text"):
            with self.assertRaises(TypeError):
                offload.launch(self.kernel("reverse"), argument)

    def test_a_failure_reaches_the_wait_and_is_not_raised_again_by_closing(self) -> None:
        offload.launch(self.kernel("diverge"), group_size=2, queue=self.queue)
        with self.assertRaisesRegex(offload.BackendFailureError, "barrier"):
            self.queue.sync()
        self.queue.close()

    def test_a_failure_that_nothing_waited_for_is_raised_by_closing(self) -> None:
        with self.assertRaisesRegex(offload.BackendFailureError, "barrier"), self.context:
            offload.launch(self.kernel("diverge"), group_size=2, queue=self.queue)
        self.assertTrue(self.context.closed and self.program.closed)


class Values(Case):
    def test_an_error_has_a_class_a_code_and_a_text(self) -> None:
        with self.assertRaisesRegex(offload.NotFoundError, "absent") as caught:
            self.kernel("absent")
        self.assertIs(pickle.loads(pickle.dumps(caught.exception)).code, offload.Errc.NOT_FOUND)

    def test_queries_give_python_values(self) -> None:
        self.assertIs(self.queue.context, self.context)
        self.assertEqual(self.context.devices, [self.device])
        self.assertIs(self.kernel("mix").kind, offload.SymbolKind.KERNEL)
        self.assertIn(offload.DeviceFpCapabilityFlags.INF_NAN, self.device.double_fp_config)
        self.assertGreaterEqual(self.device.max_work_group_size_per_dimension.x, 256)
        names = {symbol.name for symbol in self.program.symbols(offload.SymbolKind.KERNEL)}
        self.assertEqual(names, {"mix", "reverse", "idle", "diverge"})

    def test_structs_cross_both_ways(self) -> None:
        offset = next(symbol for symbol in offload.image_symbols(IMAGE) if symbol.name == "offset")
        self.assertEqual(offset.value, np.int32(7).tobytes())
        start = offload.InitialValue("offset", np.int32(9), optional=False)
        program = self.context.build_program(self.device, [offload.Module(IMAGE)], [start])
        value = ctypes.c_int32()
        program.get_symbol("offset", offload.SymbolKind.GLOBAL_VARIABLE).read_global(value)
        self.assertEqual(value.value, 9)

    def test_a_wrong_argument_is_named(self) -> None:
        with self.assertRaisesRegex(TypeError, "device: expected Device, not Queue"):
            self.context.create_queue(self.queue)
        with self.assertRaisesRegex(TypeError, "kind: expected SymbolKind, not AllocType"):
            self.program.get_symbol("mix", offload.AllocType.HOST)
        with self.assertRaisesRegex(OverflowError, "size: -1"):
            self.allocate(-1)
        with self.assertRaisesRegex(ValueError, "name: .* null"):
            self.kernel("mix\0ed")


class Callbacks(Case):
    def test_the_wait_raises_what_a_host_function_did(self) -> None:
        later = []
        self.queue.launch_host_function(lambda: 1 / 0)
        self.queue.launch_host_function(lambda: later.append(True))
        self.assertRaises(ZeroDivisionError, self.queue.create_event(offload.EventFlags.NONE).sync)
        self.assertEqual(later, [True])
        self.queue.sync()

    def test_a_host_function_may_not_call_the_library(self) -> None:
        self.queue.launch_host_function(self.queue.sync)
        self.assertRaisesRegex(RuntimeError, "host function", self.queue.sync)

    def test_a_subscriber_hears_until_it_is_closed(self) -> None:
        heard = []
        with offload.subscribe(heard.append):
            offload.launch(self.kernel("idle"), groups=5)
        offload.launch(self.kernel("idle"))
        seen = [(it.phase.name, it.symbol_name, it.launch_size.num_groups.x, it.device) for it in heard]
        self.assertEqual(seen, [("BEGIN", "idle", 5, self.device), ("END", "idle", 5, self.device)])

    def test_a_subscribers_exception_is_printed(self) -> None:
        with contextlib.redirect_stderr(io.StringIO()) as printed, offload.subscribe(lambda _: 1 / 0):
            self.assertEqual(self.allocate(4).nbytes, 4)
        self.assertIn("ZeroDivisionError", printed.getvalue())
