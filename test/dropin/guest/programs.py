"""Programs that run without crossgemm, and must run with it. Usage: programs.py NAME [ARGUMENT]..."""

import ctypes
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint, c_uint64

import device
from device import GIB, MIB, Product, check, created, driver

KERNEL = b".version 7.0\n.target sm_75\n.address_size 64\n.entry nothing() { ret; }"


@contextmanager
def second_process():
    """Give a function that makes another process hold that many bytes."""
    with subprocess.Popen(
        [sys.executable, device.__file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as other:

        def hold(size):
            print(size, file=other.stdin, flush=True)
            check(int(other.stdout.readline()))

        hold(0)
        yield hold


def green_context():
    whole, part = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1024)
    check(driver.cuDeviceGetDevResource(0, whole, 1))
    check(driver.cuDevSmResourceSplitByCount(part, byref(c_uint(1)), whole, None, 0, 32))
    return created(driver.cuGreenCtxCreate, created(driver.cuDevResourceGenerateDesc, part, 1), 0, 1)


def context(kind):
    check(driver.cuInit(0))
    own = (
        created(driver.cuCtxCreate_v2, 0, 0)
        if kind == "own"
        else created(driver.cuCtxFromGreenCtx, green_context())
    )
    check(driver.cuCtxSetCurrent(own))
    kernel = created(driver.cuModuleGetFunction, created(driver.cuModuleLoadData, KERNEL), b"nothing")
    for order in 300, 4096:
        Product("D", order).start()
        assert created(driver.cuCtxGetCurrent).value == own.value
        check(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None))
        check(driver.cuCtxSynchronize())
    time.sleep(device.IDLE_SECONDS)
    is_primary_open = c_uint()
    check(driver.cuDevicePrimaryCtxGetState(0, byref(c_uint()), byref(is_primary_open)))
    assert is_primary_open.value == (kind == "green")


def allocations():
    device.open_primary_context()
    product = Product("Z", 6144)
    product.gain()
    with second_process() as hold:
        device.fill_card_but(4 * GIB)
        size = 7 * GIB // 2
        # This is a CUmemAllocationProp for pinned memory on device 0.
        physical = (c_uint * 8)(1, 0, 1)
        for take, give_back in (
            (lambda: device.allocate(size), driver.cuMemFree_v2),
            (
                lambda: created(driver.cuMemAllocAsync, c_size_t(size), None),
                lambda memory: driver.cuMemFreeAsync(memory, None),
            ),
            (lambda: created(driver.cuMemCreate, c_size_t(size), physical, c_uint64(0)), driver.cuMemRelease),
            (lambda: hold(size), lambda _: hold(0)),
        ):
            product.start()
            give_back(take())
            check(driver.cuCtxSynchronize())


def full_card():
    device.open_primary_context()
    products = [Product("Z", 4096), Product("D", 8192)]
    for product in products:
        product.start(on_cublas=True)
    for free in 16 * GIB, 4 * GIB, GIB, 400 * MIB, 100 * MIB:
        ballast = device.fill_card_but(free)
        gains = [product.gain() for product in products]
        print(f"{free // MIB} MiB free: {gains[0]:.2f} and {gains[1]:.2f} times cuBLAS")
        assert min(gains) > 0.95
        check(driver.cuMemFree_v2(ballast))


def streams():
    device.open_primary_context()
    product = Product("Z", 8192)
    product.start(on_cublas=True)
    queues = [created(driver.cuStreamCreate, 1) for _ in range(12)]
    free = device.memory()[0]
    for stream, product.order in zip(queues, 2 * [8192, 3000, 7000, 4096, 6000, 8192], strict=True):
        check(product.set_stream(product.handle, stream))
        product.start()
    held = free - device.memory()[0]
    check(driver.cuCtxSynchronize())
    time.sleep(device.IDLE_SECONDS)
    stayed = free - device.memory()[0]
    print(f"{held // MIB} MiB in flight, and {stayed // MIB} after a pause")
    assert held - stayed <= 8 * GIB and stayed < 64 * MIB


def tf32():
    device.open_primary_context()
    product = Product("S", 8192)
    assert product.gain() > 0.95


def capped():
    import torch

    torch.cuda.set_per_process_memory_fraction(4 * GIB / torch.cuda.mem_get_info()[1])
    a, b, c = (torch.randn(8192, 8192, dtype=torch.complex128, device="cuda") for _ in range(3))
    torch.mm(a[:8], b, out=c[:8])
    free = torch.cuda.mem_get_info()[0]
    torch.mm(a, b, out=c)
    held = free - torch.cuda.mem_get_info()[0]
    time.sleep(device.IDLE_SECONDS)
    stayed = free - torch.cuda.mem_get_info()[0]
    print(f"{held // MIB} MiB beside 3072 of matrices, and {stayed // MIB} after a pause")
    assert held < 4 * GIB and stayed < 64 * MIB


def whole_numbers(*shape):
    """Products of these are exact, even in TF32."""
    import numpy as np

    return np.random.default_rng(sum(shape)).integers(-3, 4, shape).astype(np.float64)


def layers():
    """PyTorch sends a layer with a bias to cuBLASLt."""
    import torch

    x, weight, bias = whole_numbers(4096, 4100), whole_numbers(4104, 4100), whole_numbers(4104)
    expected = torch.tensor(x @ weight.T + bias, device="cuda")
    for dtype in torch.float32, torch.float64:
        arguments = [torch.tensor(array, dtype=dtype, device="cuda") for array in (x, weight, bias)]
        assert (torch.nn.functional.linear(*arguments) == expected).all()
        assert (torch.addmm(arguments[2], arguments[0], arguments[1].T) == expected).all()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = torch.nn.functional.linear(*arguments)
        for turn in range(3):
            graph.replay()
            assert (result == expected + turn).all()
            arguments[2] += 1


def traced():
    """JAX fetches cuBLASLt with dlsym, and calls it in graphs that it captures."""
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)
    a, c = whole_numbers(4096, 4096) * (1 + 2j), whole_numbers(4096, 4097)[:, 1:] * (2 - 1j)
    square = a @ a
    for function, expected in (
        (lambda a, c: (a @ a + c, c), square + c),
        (lambda a, c: (jax.lax.cond(c[0, 0].real < 9, lambda: a @ a + c, lambda: c), c), square + c),
        (lambda a, c: (jax.lax.fori_loop(0, 2, lambda _, x: a @ x + c, a), c), a @ (square + c) + c),
    ):
        compiled = jax.jit(function)
        for _ in range(3):
            assert (jax.device_get(compiled(a, c)[0]) == expected).all()


class Worker:
    """One thread's stream and matrices. Their entries are whole numbers, so every product is exact."""

    def __init__(self, framework, order):
        self.arrays = __import__(framework)
        self.is_torch = framework == "torch"
        self.place = {"device": "cuda"} if self.is_torch else {}
        self.stream = self.arrays.cuda.Stream()
        with self.on_stream():
            numbers = self.arrays.arange(order * order, dtype=self.arrays.float64, **self.place).reshape(
                order, order
            )
            self.a = (numbers * numbers % 1009 - 504) * (2 + 1j)
            self.c = self.a @ self.a
            self.expected = self.a @ self.a.sum(1)
        del numbers
        self.take_a_turn(MIB)

    def on_stream(self):
        return self.arrays.cuda.stream(self.stream) if self.is_torch else self.stream

    def take_a_turn(self, size):
        """Allocate while the product is under way, and then give all of that back to the device."""
        with self.on_stream():
            self.c[:] = 0
            self.arrays.matmul(self.a, self.a, out=self.c)
            block = self.arrays.empty(size, dtype=self.arrays.uint8, **self.place)
            assert (self.c.sum(1) == self.expected).all()
            del block
        self.stream.synchronize()
        if self.is_torch:
            self.arrays.cuda.empty_cache()
        else:
            self.arrays.get_default_memory_pool().free_all_blocks()


def soak(framework, seconds):
    """Three threads and a second process together allocate up to 88% of what is free."""
    device.open_primary_context()
    threads = [ThreadPoolExecutor(1, initializer=device.open_primary_context) for _ in range(4)]
    workers = [
        thread.submit(Worker, framework, order).result()
        for thread, order in zip(threads, (2560, 4096, 5000), strict=False)
    ]
    percentages = 1, 2, 4, 10

    def repeat(turn, share, deadline):
        draws = random.Random(share)
        turns = 0
        while time.monotonic() < deadline:
            turn(int(share * min(1, draws.uniform(0.5, 1.5))))
            turns += 1
        return turns

    with second_process() as hold:
        for percentage in percentages:
            free = device.memory()[1] * percentage // 100
            ballast = device.fill_card_but(free)
            deadline = time.monotonic() + float(seconds) / len(percentages)
            # An allocator rounds each block up by as much as 32 MiB.
            share = int(0.22 * free) - 32 * MIB
            turns = [worker.take_a_turn for worker in workers] + [hold]
            jobs = [
                thread.submit(repeat, turn, share, deadline)
                for thread, turn in zip(threads, turns, strict=True)
            ]
            print(f"{100 - percentage}% full: {sum([job.result() for job in jobs][:-1])} products")
            hold(0)
            check(driver.cuMemFree_v2(ballast))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
