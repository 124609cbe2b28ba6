"""CUDA's driver and cuBLAS through ctypes, for programs that must control every allocation."""

import ctypes
import statistics
import time
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_void_p

MIB, GIB = 1 << 20, 1 << 30
driver = ctypes.CDLL("libcuda.so.1")
# The drop-in gives its workspace back within this time.
IDLE_SECONDS = 1.3


def check(status):
    if status != 0:
        raise RuntimeError(f"CUDA or cuBLAS gave status {status}")


def created(function, *arguments):
    result = c_void_p()
    check(function(byref(result), *arguments))
    return result


def open_primary_context():
    check(driver.cuInit(0))
    check(driver.cuCtxSetCurrent(created(driver.cuDevicePrimaryCtxRetain, 0)))


def memory():
    """Give the bytes that are free, and the card's total."""
    free, total = c_size_t(), c_size_t()
    check(driver.cuMemGetInfo_v2(byref(free), byref(total)))
    return free.value, total.value


def allocate(size):
    return created(driver.cuMemAlloc_v2, c_size_t(size))


def fill_card_but(size):
    time.sleep(IDLE_SECONDS)
    return allocate(memory()[0] - size)


class Product:
    """C = A A of one order, with a handle of its own. A has the same pattern of random bytes in every run."""

    def __init__(self, letter, order, stream=None):
        import numpy as np

        cublas = ctypes.CDLL("libcublas.so.13", ctypes.RTLD_GLOBAL)
        self.handle = created(cublas.cublasCreate_v2)
        check(cublas.cublasSetStream_v2(self.handle, stream))
        # dlsym in cuBLAS's handle leads to the drop-in, and dlvsym does not.
        name = f"cublas{letter}gemm_v2"
        dlvsym = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_char_p)(("dlvsym", ctypes.CDLL(None)))
        vendors = dlvsym(cublas._handle, name.encode(), b"libcublas.so.13")
        self.functions = [cublas[name], cublas._FuncPtr(vendors)]
        real = np.float32 if letter == "S" else np.float64
        values = np.random.default_rng(0).standard_normal(order * order * (2 if letter == "Z" else 1), real)
        self.order, self.size = order, values.nbytes
        self.a, self.c = allocate(self.size), allocate(self.size)
        check(driver.cuMemcpyHtoD_v2(self.a, values.ctypes, c_size_t(self.size)))
        self.one, self.zero = np.array([1, 0], real), (c_double * 2)()
        self.set_stream = cublas.cublasSetStream_v2

    def start(self, on_cublas=False):
        n = c_int(self.order)
        check(
            self.functions[on_cublas](
                self.handle, 0, 0, n, n, n, self.one.ctypes, self.a, n, self.a, n, self.zero, self.c, n
            )
        )

    def seconds(self, on_cublas):
        start = time.perf_counter()
        self.start(on_cublas)
        check(driver.cuCtxSynchronize())
        return time.perf_counter() - start

    def gain(self):
        """Give the drop-in's speed over cuBLAS's. They take turns, since the card slows as it warms."""
        return statistics.median(self.seconds(True) / self.seconds(False) for _ in range(9))


if __name__ == "__main__":
    # This is the second process. It holds as many bytes as each line asks for, and answers with the status.
    import sys

    open_primary_context()
    held = c_void_p()
    for line in sys.stdin:
        if held:
            check(driver.cuMemFree_v2(held))
        held = c_void_p()
        print(driver.cuMemAlloc_v2(byref(held), c_size_t(int(line))) if int(line) > 0 else 0, flush=True)
