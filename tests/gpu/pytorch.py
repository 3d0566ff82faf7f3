"""The tutorial's kernel in PyTorch, on a GPU."""

import unittest

import my_kernels
import torch


class Transpose(unittest.TestCase):
    def test_shapes(self):
        for shape in (512, 512), (1, 1), (511, 4097), (0, 7):
            x = torch.randn(shape, device="cuda")
            self.assertTrue(torch.equal(my_kernels.transpose(x), x.T))
        self.assertRaisesRegex(RuntimeError, "CUDA device", my_kernels.transpose, torch.ones(2, 2))

    def test_opcheck(self):
        x = torch.randn(300, 200, device="cuda")
        results = torch.library.opcheck(torch.ops.my_kernels.transpose, (x,))
        self.assertEqual(set(results.values()), {"SUCCESS"})

    def test_follows_earlier_work_on_its_stream(self):
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.zeros(64, 32, device="cuda")
            my_kernels.transpose(x)
            torch.cuda._sleep(50_000_000)
            self.assertTrue(my_kernels.transpose(x.fill_(3)).eq(3).all())

    def test_graph_of_a_shape_not_seen_before(self):
        x, graph = torch.zeros(123, 77, device="cuda"), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = my_kernels.transpose(x)
        for _ in range(2):
            x.normal_()
            graph.replay()
            self.assertTrue(torch.equal(y, x.T))

    def test_compile(self):
        model = torch.compile(lambda x: my_kernels.transpose(x + 1) * 2, fullgraph=True)
        for shape in (64, 96), (33, 500):
            x = torch.randn(shape, device="cuda")
            self.assertTrue(torch.equal(model(x), (x + 1).T * 2))


unittest.main()
