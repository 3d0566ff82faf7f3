"""The package of families.cuh in a real PyTorch, with the CPU standing in for the GPU."""

import gc
import os
import subprocess
import tempfile
import unittest
import weakref
from pathlib import Path

import host_kernels
import torch


def scaled(x, weight, times=2):
    return (x * (weight * times)).T.contiguous()


def ints(count):
    return torch.arange(count, dtype=torch.int32)


class Operators(unittest.TestCase):
    def test_any_shape_gives_the_right_result_on_the_current_stream(self):
        torch.manual_seed(1)
        for rows, cols in torch.randint(1, 40, (50, 2)).tolist():
            x, weight = torch.randn(rows, cols), torch.randn(cols)
            y, seen = host_kernels.scaled(x, weight)
            self.assertTrue(torch.equal(y, scaled(x, weight)))
            self.assertEqual(seen[1], 0x57)
        y, _ = host_kernels.scaled(in_=x, weight=weight, negated=True, times=3)
        self.assertTrue(torch.equal(y, scaled(x, weight, -3)))

    def test_alignment_decides_the_config_on_each_call(self):
        memory, weight = torch.randn(65), torch.randn(8)
        for start, width in (0, 4), (1, 1), (0, 4):
            x = memory[start : start + 64].view(8, 8)
            y, seen = host_kernels.scaled(x, weight)
            self.assertTrue(torch.equal(y, scaled(x, weight)))
            self.assertEqual(seen[0], width)

    def test_in_place_and_empty(self):
        x = ints(5)
        self.assertEqual(host_kernels.bump(x, ints(5)).tolist(), [2, 10, 8])
        self.assertEqual((x.tolist(), x._version), ([0, 2, 4, 6, 8], 1))
        self.assertEqual(host_kernels.bump(ints(0), ints(0)).shape, (0,))

    def test_refusals_name_their_cause(self):
        x, weight, same = torch.randn(4, 6), torch.randn(6), ints(4)
        for words, given in {
            "in must have the dtype float32": (x.double(), weight),
            r"weight must have the shape \[6\], not \[5\]": (x, weight[:5]),
            r"in must have the shape \[4, 6\], not \[4, 6, 1\]": (x[..., None], weight),
            "in has too few dimensions": (weight, weight),
            "in must be contiguous": (torch.randn(6, 4).T, weight),
            "weight must be contiguous": (x, torch.ones(1).expand(6)),
            "weight must be aligned to 8 bytes": (x, torch.randn(7)[1:]),
            "times is -1": (x, weight, -1),
            "has no derivative": (x, torch.nn.Parameter(weight)),
        }.items():
            with self.subTest(words), self.assertRaisesRegex(RuntimeError, words):
                host_kernels.scaled(*given)
        self.assertRaisesRegex(RuntimeError, "x and step overlap", host_kernels.bump, same, same)
        with torch.no_grad():
            y, _ = host_kernels.scaled(x, torch.nn.Parameter(weight))
        self.assertTrue(torch.equal(y, scaled(x, weight)))

    def test_no_tensor_is_kept(self):
        x, weight = torch.randn(4, 6), torch.randn(6)
        y, seen = host_kernels.scaled(x, weight)
        self.assertRaises(RuntimeError, host_kernels.scaled, x, weight, -1)
        storages = [weakref.ref(one.untyped_storage()) for one in (x, weight, y, seen)]
        del x, weight, y, seen
        gc.collect()
        self.assertEqual([one() for one in storages], [None] * 4)

    def test_opcheck(self):
        operators = torch.ops.host_kernels
        for operator, given in [
            (operators.scaled, (torch.randn(4, 6), torch.randn(6))),
            (operators.scaled, (torch.randn(3, 5), torch.randn(5), 7, True)),
            (operators.bump, (ints(5), ints(5))),
        ]:
            self.assertEqual(set(torch.library.opcheck(operator, given).values()), {"SUCCESS"})

    def test_one_compiled_graph_serves_all_shapes(self):
        graphs = []

        def backend(graph, _examples):
            graphs.append(graph)
            return graph

        def model(x, weight):
            return host_kernels.scaled(x + 1, weight)[0].sum(1)

        compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
        for rows, cols in (4, 6), (9, 3), (5, 11):
            x, weight = torch.randn(rows, cols), torch.randn(cols)
            self.assertTrue(torch.equal(compiled(x, weight), scaled(x + 1, weight).sum(1)))
        self.assertEqual(len(graphs), 1)

    def test_compiled_in_place(self):
        compiled = torch.compile(host_kernels.bump, backend="aot_eager", fullgraph=True)
        for count in 3, 5, 6:
            x = ints(count)
            self.assertEqual(compiled(x, ints(count))[:2].tolist(), [2, 4 if count == 3 else 10])
            self.assertTrue(torch.equal(x, 2 * ints(count)))

    def test_logged_shapes_are_a_trace_for_tune(self):
        with tempfile.TemporaryDirectory() as folder:
            for counts in (4, 4, 0, 6), (4,):
                host_kernels.bump(ints(9), ints(9))
                with host_kernels.log_shapes(folder):
                    for count in counts:
                        host_kernels.bump(ints(count), ints(count))
            trace = Path(folder, "bump.csv")
            self.assertEqual(trace.read_text(), "count,calls\n4,2\n6,1\n4,1\n")
            tune = ["tune", "--family", "bump", "--trace", trace, "--store", Path(folder, "store")]
            self.assertIn(
                "2 shapes", subprocess.check_output([os.environ["STUDY"], *tune], text=True)
            )

            trace.write_text("my notes")
            with (
                self.assertRaisesRegex(FileExistsError, "not a trace"),
                host_kernels.log_shapes(folder),
            ):
                self.fail("the model ran")
            self.assertEqual(trace.read_text(), "my notes")


unittest.main()
