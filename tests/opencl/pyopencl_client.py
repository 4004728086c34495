"""Compares PyOpenCL's algorithms with NumPy's, and names each that agrees."""

import os
from importlib import import_module

# PyOpenCL has no type annotations.
np = import_module("numpy")
cl = import_module("pyopencl")
arrays = import_module("pyopencl.array")


def use_in_forked_child() -> None:
    """Listing the devices does not keep a child from making its own context."""
    cl.get_platforms()[0].get_devices()
    if os.fork() == 0:
        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        print("child", (arrays.arange(queue, 4, dtype=np.int32) * 2).get()[3], flush=True)
        os._exit(0)
    os.wait()


def main() -> None:
    use_in_forked_child()
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    numbers = np.random.default_rng(1).integers(0, 1000, 5000, dtype=np.int32)
    on_device = arrays.to_device(queue, numbers)
    if np.array_equal((on_device * 3).get(), numbers * 3):
        print("arrays")
    if arrays.sum(on_device).get() == numbers.sum():
        print("reduction")
    if np.array_equal(arrays.cumsum(on_device).get(), numbers.cumsum()):
        print("scan")


if __name__ == "__main__":
    main()
